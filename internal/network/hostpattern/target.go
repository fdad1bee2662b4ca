// Package hostpattern validates network destinations and matches them against
// the patterns of network.allow. It never resolves or dials anything.
package hostpattern

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
)

// Target is a destination in its one normal spelling. Either Name or Addr is set.
type Target struct {
	Name string
	Addr netip.Addr
	Port uint16
}

// Host returns the name or the address, without brackets.
func (t Target) Host() string {
	if t.Addr.IsValid() {
		return t.Addr.String()
	}
	return t.Name
}

// String returns host:port, which is also a pattern that matches only t.
func (t Target) String() string {
	if t.Addr.IsValid() {
		return netip.AddrPortFrom(t.Addr, t.Port).String()
	}
	return t.Name + ":" + strconv.Itoa(int(t.Port))
}

// IsLoopback reports whether t names this machine's loopback.
func (t Target) IsLoopback() bool {
	return t.Addr.IsLoopback() || t.Name == "localhost" || strings.HasSuffix(t.Name, ".localhost")
}

// IsLocalhost reports whether t is localhost, or one of its two addresses.
func (t Target) IsLocalhost() bool { return t.Name == "localhost" || isLocalhost(t.Addr) }

// ParseTarget reads host or host:port. Without a port, t.Port is defaultPort.
func ParseTarget(text string, defaultPort uint16) (Target, error) {
	host, port, err := splitPort(text)
	if err != nil {
		return Target{}, err
	}
	if port == 0 {
		port = defaultPort
	}
	return NewTarget(host, port)
}

// Limits of DNS.
const (
	maxName  = 253
	maxLabel = 63
)

// NewTarget validates host and normalises its case, trailing dot and numeric spelling.
func NewTarget(host string, port uint16) (Target, error) {
	if strings.Contains(host, ":") {
		addr, err := netip.ParseAddr(host)
		if err != nil || addr.Zone() != "" {
			return Target{}, errors.New("not an IPv6 address without a zone")
		}
		return Target{Addr: addr.Unmap(), Port: port}, nil
	}
	host = strings.TrimSuffix(host, ".")
	if len(host) > maxName {
		return Target{}, fmt.Errorf("a host name has at most %d characters", maxName)
	}
	// Before lowering, which would turn some other letters into ASCII.
	if i := strings.IndexFunc(host, func(r rune) bool { return !isNameRune(r) }); i >= 0 {
		return Target{}, fmt.Errorf("a host name cannot contain %+q", []rune(host[i:])[0])
	}
	host = strings.ToLower(host)
	labels := strings.Split(host, ".")
	for _, label := range labels {
		if label == "" || len(label) > maxLabel {
			return Target{}, fmt.Errorf("each part of a host name has 1 to %d characters", maxLabel)
		}
	}
	if !isNumber(labels[len(labels)-1]) {
		return Target{Name: host, Port: port}, nil
	}
	addr, ok := parseIPv4(labels)
	if !ok {
		return Target{}, errors.New("not an IPv4 address")
	}
	return Target{Addr: addr, Port: port}, nil
}

func isNameRune(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' || r == '_' || r == '.'
}

func isNumber(label string) bool {
	if hex, ok := strings.CutPrefix(label, "0x"); ok {
		return strings.Trim(hex, "0123456789abcdef") == ""
	}
	return strings.Trim(label, "0123456789") == ""
}

// parseIPv4 reads what inet_aton does, such as 127.1, 0x7f000001 and
// 0177.0.0.1, because a resolver further on would take those for addresses.
func parseIPv4(parts []string) (netip.Addr, bool) {
	if len(parts) > 4 {
		return netip.Addr{}, false
	}
	var value uint64
	for i, part := range parts {
		bits := 8
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		n, err := strconv.ParseUint(part, 0, bits)
		if err != nil || !isNumber(part) {
			return netip.Addr{}, false
		}
		value = value<<bits | n
	}
	return netip.AddrFrom4([4]byte{byte(value >> 24), byte(value >> 16), byte(value >> 8), byte(value)}), true
}

// splitPort returns port 0 when text has none.
func splitPort(text string) (host string, port uint16, err error) {
	var digits string
	var hasPort bool
	switch {
	case strings.HasPrefix(text, "["):
		inside, rest, closed := strings.Cut(text[1:], "]")
		digits, hasPort = strings.CutPrefix(rest, ":")
		if !closed || !strings.Contains(inside, ":") || rest != "" && !hasPort {
			return "", 0, errors.New("write an IPv6 address as [address] or [address]:port")
		}
		host = inside
	case strings.Count(text, ":") == 1:
		host, digits, hasPort = strings.Cut(text, ":")
	default:
		host = text
	}
	if !hasPort {
		return host, 0, nil
	}
	n, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || n == 0 {
		return "", 0, errors.New("a port is a number from 1 to 65535")
	}
	return host, uint16(n), nil
}
