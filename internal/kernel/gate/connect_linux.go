package gate

import (
	"bytes"
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"
)

// Address returns the family and the rest of the address in a call of connect or sendto.
func (s Syscall) Address() (family uint16, rest []byte, ok bool) {
	at := 1
	if s.Number == unix.SYS_SENDTO {
		at = 4
	}
	address := make([]byte, min(uint32(s.Args[at+1]), unix.SizeofSockaddrAny))
	if s.Number != unix.SYS_CONNECT && s.Number != unix.SYS_SENDTO || len(address) < 3 || s.Process.Read(s.Args[at], address) != nil {
		return 0, nil, false
	}
	return binary.NativeEndian.Uint16(address), address[2:], true
}

// TCPDestination returns where a call of connect leads, if it is a TCP socket's.
// An IPv4 address stays mapped when the socket is an IPv6 one.
func (s Syscall) TCPDestination() (to netip.AddrPort, ok bool) {
	switch family, rest, _ := s.Address(); {
	case s.Number != unix.SYS_CONNECT:
		return to, false
	case family == unix.AF_INET && len(rest) >= 6:
		to = netip.AddrPortFrom(netip.AddrFrom4([4]byte(rest[2:])), binary.BigEndian.Uint16(rest))
	case family == unix.AF_INET6 && len(rest) >= 22:
		to = netip.AddrPortFrom(netip.AddrFrom16([16]byte(rest[6:])), binary.BigEndian.Uint16(rest))
	default:
		return to, false
	}
	var protocol [16]byte
	n, err := unix.Getxattr(s.Process.descriptor(int(int32(s.Args[0]))), "system.sockprotoname", protocol[:])
	return to, err != nil || bytes.Contains(protocol[:n], []byte("TCP"))
}

// SocketFile returns the path in a call of connect or sendto, or "" for another kind of address.
func (s Syscall) SocketFile() string {
	if family, rest, _ := s.Address(); family == unix.AF_UNIX {
		return unix.ByteSliceToString(rest)
	}
	return ""
}

// Socket returns a copy of the descriptor in a call of connect.
func (s Syscall) Socket() (int, error) {
	// Only a process's first thread has a pidfd before Linux 6.9.
	process, err := unix.PidfdOpen(int(s.Process), 0)
	if err != nil {
		if process, err = unix.PidfdOpen(int(s.Process.status().leader), 0); err != nil {
			return -1, err
		}
	}
	defer unix.Close(process)
	return unix.PidfdGetfd(process, int(int32(s.Args[0])), 0)
}
