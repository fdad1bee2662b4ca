// Package sockets reads the kernel's tables of TCP sockets, and finds the
// processes that hold them. Only Linux has any to read.
package sockets

import "net/netip"

// Inode identifies a socket.
type Inode uint32

// TCP is a row of the kernel's table.
type TCP struct {
	Local, Remote netip.AddrPort
	Listening     bool
	UID           int
	Inode         Inode
}

// Accepts reports whether a connection to an address could arrive at this socket.
func (s TCP) Accepts(to netip.AddrPort) bool {
	at := s.Local.Addr()
	if !s.Listening || s.Local.Port() != to.Port() {
		return false
	}
	// A socket on :: takes IPv4 as well, but one on 0.0.0.0 takes no IPv6.
	return at == to.Addr() || at == netip.IPv6Unspecified() || at.IsUnspecified() && to.Addr().Is4()
}

// Reached returns the address that a connection to addr arrives at: the kernel
// takes an unspecified one for the loopback.
func Reached(addr netip.Addr) netip.Addr {
	switch addr = addr.Unmap(); addr {
	case netip.IPv4Unspecified():
		return netip.AddrFrom4([4]byte{127, 0, 0, 1})
	case netip.IPv6Unspecified():
		return netip.IPv6Loopback()
	}
	return addr
}
