package hostpattern

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// Pattern is one entry of network.allow: a name, "*.name" for the names below
// it, "*" for every public host, an address or a range such as 10.1.0.0/16.
// Each may end in a port, and a leading "!" makes it an exception.
type Pattern struct {
	name     string
	wildcard bool
	prefix   netip.Prefix
	port     uint16 // 0 for any
	denies   bool
}

// Parse reads one pattern.
func Parse(text string) (Pattern, error) {
	p, err := parse(text)
	if err != nil {
		return Pattern{}, fmt.Errorf("bad host pattern %+.80q: %w", text, err)
	}
	return p, nil
}

func parse(text string) (p Pattern, err error) {
	if strings.Contains(text, "://") {
		return p, errors.New("write only the host, as in example.com or example.com:443")
	}
	text, p.denies = strings.CutPrefix(text, "!")
	var host string
	if host, p.port, err = splitPort(text); err != nil {
		return p, err
	}
	if host == "*" {
		p.wildcard = true
		return p, nil
	}
	if strings.Contains(host, "/") {
		if p.prefix, err = netip.ParsePrefix(host); err != nil {
			return p, errors.New("write a host without a path, or a range such as 10.1.0.0/16")
		}
		return p, nil
	}
	host, p.wildcard = strings.CutPrefix(host, "*.")
	target, err := NewTarget(host, 0)
	switch {
	case err != nil:
		return p, err
	case target.Name != "":
		p.name = target.Name
	case p.wildcard:
		return p, errors.New("write a range of addresses as in 10.1.0.0/16")
	default:
		p.prefix = netip.PrefixFrom(target.Addr, target.Addr.BitLen())
	}
	return p, nil
}

func (p Pattern) matches(t Target) bool {
	switch {
	case p.port != 0 && p.port != t.Port:
		return false
	case p.prefix.IsValid():
		return p.prefix.Contains(t.Addr)
	case p.wildcard:
		return p.name == "" || strings.HasSuffix(t.Name, "."+p.name)
	}
	// Nobody else decides what localhost means, so it counts as its addresses.
	return p.name == t.Name || p.name == "localhost" && isLocalhost(t.Addr)
}

func isLocalhost(addr netip.Addr) bool {
	return addr == netip.AddrFrom4([4]byte{127, 0, 0, 1}) || addr == netip.IPv6Loopback()
}

// List is a set of patterns, in which exceptions win.
type List []Pattern

// ParseList reads every pattern.
func ParseList(texts []string) (List, error) {
	list := make(List, len(texts))
	for i, text := range texts {
		var err error
		if list[i], err = Parse(text); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// Denies reports whether an exception names t.
func (l List) Denies(t Target) bool {
	return slices.ContainsFunc(l, func(p Pattern) bool { return p.denies && p.matches(t) })
}

// Allows reports whether a pattern names t and no exception does. The
// addresses behind t must still pass CheckAddress.
func (l List) Allows(t Target) bool {
	return !l.Denies(t) && slices.ContainsFunc(l, func(p Pattern) bool { return p.matches(t) })
}

// Spells is like Allows, but leaves out wildcards.
func (l List) Spells(t Target) bool {
	return !l.Denies(t) && slices.ContainsFunc(l, func(p Pattern) bool { return !p.wildcard && p.matches(t) })
}

// LocalhostPorts returns the ports that the list allows on localhost,
// 127.0.0.1 or ::1. Clients use no proxy for those, so they are forwarded.
func (l List) LocalhostPorts() []uint16 {
	var ports []uint16
	for _, p := range l {
		local := p.name == "localhost" && !p.wildcard || p.prefix.IsSingleIP() && isLocalhost(p.prefix.Addr())
		if local && p.port != 0 && !l.Denies(Target{p.name, p.prefix.Addr(), p.port}) && !slices.Contains(ports, p.port) {
			ports = append(ports, p.port)
		}
	}
	return ports
}
