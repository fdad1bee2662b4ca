package hostpattern

import (
	"net/netip"
	"slices"
)

// Class says why an address is not an ordinary public one. It reads after "is".
type Class string

// The classes.
const (
	Public    Class = ""
	Loopback  Class = "a loopback address"
	Metadata  Class = "a cloud metadata address"
	LinkLocal Class = "a link-local address"
	Private   Class = "a private address"
	Own       Class = "one of this machine's own addresses"
	Reserved  Class = "a reserved address"
	Excepted  Class = "excepted in network.allow"
)

// CheckAddress returns Public when an allowed host may be reached at addr, and
// otherwise the reason why not. Whoever controls a name's DNS record chooses
// its address, so one that is not public must itself be in the list. own holds
// this machine's addresses.
func (l List) CheckAddress(addr netip.AddrPort, own []netip.Addr) Class {
	target := Target{Addr: addr.Addr().WithZone("").Unmap(), Port: addr.Port()}
	switch {
	case l.Denies(target):
		return Excepted
	case l.Spells(target):
		return Public
	}
	return classify(target.Addr, own)
}

// Opens reports whether the list lets t through, as far as that shows without resolving a name.
func (l List) Opens(t Target) bool {
	if t.IsLoopback() || t.Addr.IsValid() && classify(t.Addr, nil) != Public {
		return l.Spells(t)
	}
	return l.Allows(t)
}

func classify(addr netip.Addr, own []netip.Addr) Class {
	within := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return netip.MustParsePrefix(p).Contains(addr) })
	}
	switch {
	case addr.IsLoopback(), addr.IsUnspecified():
		return Loopback
	case within("169.254.169.254/32", "100.100.100.200/32", "168.63.129.16/32", "192.0.0.192/32", "fd00:ec2::/32"):
		return Metadata
	case addr.IsLinkLocalUnicast():
		return LinkLocal
	case addr.IsPrivate(), within("100.64.0.0/10", "fec0::/10", "64:ff9b:1::/48"):
		return Private
	case slices.Contains(own, addr):
		return Own
	case !addr.IsGlobalUnicast(), within("0.0.0.0/8", "192.0.0.0/24", "240.0.0.0/4"):
		return Reserved
	}
	// A gateway would deliver these to the IPv4 address that they carry.
	b := addr.As16()
	switch {
	case within("::/96", "::ffff:0:0:0/96", "64:ff9b::/96"):
		return classify(netip.AddrFrom4([4]byte(b[12:])), own)
	case within("2002::/16"): // 6to4
		return classify(netip.AddrFrom4([4]byte(b[2:6])), own)
	case within("2001::/32"): // Teredo
		return classify(netip.AddrFrom4([4]byte{^b[12], ^b[13], ^b[14], ^b[15]}), own)
	}
	return Public
}
