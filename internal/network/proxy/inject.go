package proxy

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"gsh/internal/network/credential"
	"gsh/internal/network/hostpattern"
)

// Vault gives a call's connections their credentials.
type Vault struct {
	Credentials []credential.Credential
	// Trust is nil when none of them needs TLS.
	Trust *credential.Trust
	// Value returns a credential's value for a host, or "" after saying why there is none.
	Value func(*credential.Credential, hostpattern.Target) string
	// Withheld hears why a request that wanted a credential went without.
	Withheld func(Withholding)
}

// Withholding is a credential that the proxy did not add.
type Withholding struct{ Name, Host, Reason string }

// injector adds credentials to the requests on one connection.
type injector struct {
	*Vault
	target      hostpattern.Target
	credentials []*credential.Credential
	secure      bool
}

// injectorFor returns nil when no credential names the target.
func (v *Vault) injectorFor(target hostpattern.Target) *injector {
	in := &injector{Vault: v, target: target}
	for i := range v.Credentials {
		if c := &v.Credentials[i]; c.IsFor(target) && (!c.Optional || v.Value(c, target) != "") {
			in.credentials = append(in.credentials, c)
		}
	}
	if in.credentials == nil {
		return nil
	}
	return in
}

func (in *injector) withhold(name, reason string) {
	in.Withheld(Withholding{name, in.target.String(), reason})
}

// inject puts the real values into a request's head. path is as the server will get it.
func (in *injector) inject(h *head, method, path string) {
	var added []string
	reasons := map[string]string{}
	for _, c := range in.credentials {
		asked := slices.ContainsFunc(h.fields, func(f field) bool { return holds(f, c.Placeholder) }) || strings.Contains(path, c.Placeholder)
		unasked := c.Use == credential.Unasked && h.values("authorization") == nil && c.AllowsPath(path)
		if !asked && !unasked {
			continue
		}
		if reason := in.objection(c, h, method, path); reason != "" {
			reasons[c.Name] = cmp.Or(reasons[c.Name], reason)
		} else if value := in.Value(c, in.target); value != "" && !put(h, c, value) {
			reasons[c.Name] = "it is added only to headers that carry logins, since a server may send others back"
		} else {
			added = append(added, c.Name)
		}
	}
	for name, reason := range reasons {
		if !slices.Contains(added, name) {
			in.withhold(name, reason)
		}
	}
}

func (in *injector) objection(c *credential.Credential, h *head, method, path string) string {
	overrides := func(f field) bool {
		name := strings.ToLower(f.name)
		return strings.HasPrefix(name, "x-") && strings.Contains(name, "method") || name == "x-original-url" || name == "x-rewrite-url"
	}
	length, _ := h.bodyLength()
	switch limited := len(c.Methods)+len(c.Paths) > 0; {
	case !in.secure && !c.MayGoInClear(in.target):
		return "it is sent only over https"
	case !in.isAddressedToTarget(h) || !strings.HasPrefix(path, "/"):
		return "the request names another host than the connection"
	case !c.AllowsMethod(method):
		return fmt.Sprintf("it is not for %.20s requests", method)
	case !c.AllowsPath(path):
		return "it is only for paths under " + strings.Join(c.Paths, ", ")
	case limited && (slices.ContainsFunc(h.fields, overrides) || strings.Contains(path, "_method=") || length != 0 && takesNoBody(method)):
		return "the server might take the request for another"
	}
	return ""
}

func takesNoBody(method string) bool { return method == "GET" || method == "HEAD" }

// isAddressedToTarget matters where one server fronts many sites.
func (in *injector) isAddressedToTarget(h *head) bool {
	hosts := h.values("host")
	if len(hosts) != 1 {
		return false
	}
	named, err := hostpattern.ParseTarget(hosts[0], in.target.Port)
	return err == nil && (named == in.target || named.IsLocalhost() && in.target.IsLocalhost())
}

// put reports whether it found a place for the value.
func put(h *head, c *credential.Credential, value string) (placed bool) {
	if c.Use == credential.Unasked && h.values("authorization") == nil {
		h.add("Authorization", value)
		return true
	}
	for i := range h.fields {
		f := &h.fields[i]
		switch pair, isBasic := basicLogin(f.value); {
		case !holds(*f, c.Placeholder) || !carriesLogins(f.name):
			continue
		case c.Use != credential.InPlace && strings.EqualFold(f.name, "authorization"):
			f.value = value
		case c.Use != credential.InPlace:
			continue
		case isBasic:
			f.value = "Basic " + base64.StdEncoding.EncodeToString([]byte(strings.ReplaceAll(pair, c.Placeholder, value)))
		default:
			f.value = strings.ReplaceAll(f.value, c.Placeholder, value)
		}
		placed = true
	}
	return placed
}

func holds(f field, placeholder string) bool {
	pair, _ := basicLogin(f.value)
	return strings.Contains(f.value, placeholder) || strings.Contains(pair, placeholder)
}

func basicLogin(value string) (pair string, isBasic bool) {
	scheme, encoded, _ := strings.Cut(value, " ")
	if !strings.EqualFold(scheme, "basic") {
		return "", false
	}
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(encoded))
	return string(decoded), err == nil
}

// carriesLogins leaves out the headers that servers commonly send back, such as Origin and X-Request-Id.
func carriesLogins(name string) bool {
	name = strings.ToLower(name)
	named := func(word string) bool { return strings.Contains(name, word) }
	return !named("idempotency") && !named("websocket") &&
		slices.ContainsFunc([]string{"auth", "token", "key", "secret", "cookie", "credential", "pass", "session", "api"}, named)
}
