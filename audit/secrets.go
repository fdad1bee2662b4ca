package audit

import (
	"strings"
	"unicode"

	"gsh/internal/sensitive"
)

// isSecretName reports whether a variable, option, header or JSON key is named
// as a secret is. rest is the text after the name.
func isSecretName(name, rest string) bool {
	if len(name) < 4 || strings.HasPrefix(name, "--no-") {
		return false
	}
	looksLikeVariable := strings.HasPrefix(rest, "=") || !strings.ContainsFunc(name, unicode.IsLower)
	if looksLikeVariable && !strings.Contains(name, "-") && sensitive.IsSecretVariable(name) {
		return true
	}
	// The signature of a URL or a request is as good as a token.
	isSignature := strings.EqualFold(name[max(0, len(name)-len("signature")):], "signature")
	return sensitive.EndsAsSecret(name) || isSignature || strings.HasSuffix(name, "_KEY")
}

func isAuthScheme(word string) bool {
	return strings.EqualFold(word, "bearer") || strings.EqualFold(word, "basic") || strings.EqualFold(word, "token") || strings.EqualFold(word, "apikey")
}

// isToken recognises the prefixes that issuers give their tokens so that
// scanners can find them, and the header of a JSON Web Token.
func isToken(word string) bool {
	if len(word) < 20 {
		return false
	}
	if strings.HasPrefix(word, "AKIA") || strings.HasPrefix(word, "ASIA") {
		return len(word) == 20 && word == strings.ToUpper(word)
	}
	for _, prefix := range [...]string{
		"ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-",
		"sk-ant-", "sk-proj-", "sk_live_", "sk_test_", "rk_live_", "whsec_", "AIza", "pypi-AgE", "dckr_pat_", "dop_v1_", "shpat_", "eyJ",
	} {
		if strings.HasPrefix(word, prefix) {
			return true
		}
	}
	// These also start ordinary names, such as npm_config_registry.
	for _, prefix := range [...]string{"sk-", "npm_", "hf_", "gsk_", "xai-"} {
		if rest, ok := strings.CutPrefix(word, prefix); ok {
			return len(rest)-strings.LastIndexAny(rest, "-_") > 16
		}
	}
	return false
}
