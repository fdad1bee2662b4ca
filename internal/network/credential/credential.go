// Package credential describes the secrets that the proxy adds to requests, so
// that commands use them without seeing them. It also holds the certificate
// authority with which the proxy opens TLS to their hosts.
package credential

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"gsh/internal/network/hostpattern"
	"gsh/internal/wire/codec"
)

// Credential says where a secret may go. It does not hold the value, which the
// proxy asks for when a request needs it.
type Credential struct {
	// Name identifies the value, also in messages.
	Name string
	// Placeholder is what commands see and send.
	Placeholder string
	// Hosts are host patterns. Methods, and Paths, which are prefixes, allow all when empty.
	Hosts, Methods, Paths []string
	Use                   Use
	// Cleartext is set for a server that is known to speak plain HTTP.
	Cleartext bool
	// Optional is set when only some of the hosts have a value. TLS to the others is left shut.
	Optional bool
	// Reuse, when set, lets calls that give the same text share a value for a few minutes.
	Reuse string
}

// Use says how a value gets into a request.
type Use byte

// The uses.
const (
	// InPlace puts the value where the placeholder is.
	InPlace Use = iota
	// AsAuthorization makes it the whole of an Authorization header that holds the placeholder.
	AsAuthorization
	// Unasked also adds that header to a request that has none.
	Unasked
)

// PlaceholderFor is the same in every call, so that it still works after a command has saved it.
func PlaceholderFor(name string) string {
	sum := sha256.Sum256([]byte(name))
	return "gsh_placeholder_" + hex.EncodeToString(sum[:12])
}

// Fields implements codec.Message.
func (c *Credential) Fields(to *codec.Codec) {
	to.Strings(&c.Name, &c.Placeholder, &c.Reuse)
	to.Lists(&c.Hosts, &c.Methods, &c.Paths)
	codec.Byte(to, &c.Use)
	to.Bools(&c.Cleartext, &c.Optional)
}

// IsFor reports whether the credential names a host.
func (c *Credential) IsFor(target hostpattern.Target) bool {
	hosts, _ := hostpattern.ParseList(c.Hosts) // a bad pattern names nothing
	// Nobody else decides what localhost means, so each of its spellings stands for all.
	return hosts.Allows(target) || target.IsLocalhost() && slices.Contains(hosts.LocalhostPorts(), target.Port) ||
		target.Name == "localhost" && hosts.Spells(hostpattern.Target{Addr: netip.AddrFrom4([4]byte{127, 0, 0, 1}), Port: target.Port})
}

// MayGoInClear reports whether the value may be sent to one of its hosts without
// TLS. Otherwise a command could show it to the network just by asking for http://.
func (c *Credential) MayGoInClear(target hostpattern.Target) bool {
	namesPort80 := func(pattern string) bool {
		named := Credential{Hosts: []string{pattern}}
		return strings.HasSuffix(pattern, ":80") && named.IsFor(target)
	}
	return c.Cleartext || target.IsLoopback() || slices.ContainsFunc(c.Hosts, namesPort80)
}

// AllowsMethod never allows TRACE, which asks the server to send the request back.
func (c *Credential) AllowsMethod(method string) bool {
	return !strings.EqualFold(method, "TRACE") && (len(c.Methods) == 0 || slices.Contains(c.Methods, method))
}

// AllowsPath takes a request's target. It refuses one that a server might take
// for a path outside the prefix.
func (c *Credential) AllowsPath(target string) bool {
	if len(c.Paths) == 0 {
		return true
	}
	path, _, _ := strings.Cut(target, "?")
	plain, err := url.PathUnescape(path)
	if err != nil || strings.ContainsAny(plain, `\%`) || strings.Contains(plain, "/..") {
		return false
	}
	return slices.ContainsFunc(c.Paths, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
}

// CheckValue refuses what no header can hold. Its error does not quote the value.
func CheckValue(value string) error {
	const longest = 16 << 10
	switch {
	case value == "":
		return errors.New("it has no value")
	case len(value) > longest:
		return errors.New("its value is longer than 16 KiB")
	case strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r == 0x7f }):
		return errors.New("its value has several lines, or a control character")
	}
	return nil
}
