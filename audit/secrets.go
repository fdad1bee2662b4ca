package audit

import "strings"

// isSecretName reports whether a variable, option, header or JSON key is named
// as a secret is. Only the name's end counts: TOKEN_FILE holds a path.
func isSecretName(name string) bool {
	const longestName = 80
	if len(name) < 4 || len(name) > longestName || strings.HasPrefix(name, "--no-") {
		return false
	}
	for _, end := range [...]string{
		"token", "secret", "password", "passwd", "passphrase", "authorization", "cookie", "credential", "credentials",
		"apikey", "api-key", "api_key", "accesskey", "access-key", "access_key", "secretkey", "secret-key", "secret_key",
		"privatekey", "private_key", "accountkey", "account-key", "_pass", "-pass", "_pwd", "_auth", "_pat", "signature", "secret_key_base",
	} {
		// The first test spares most words the slower second.
		if n := len(name) - len(end); n >= 0 && name[len(name)-1]|0x20 == end[len(end)-1] && strings.EqualFold(name[n:], end) {
			return true
		}
	}
	return strings.HasSuffix(name, "_KEY")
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
