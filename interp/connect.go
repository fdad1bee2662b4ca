//go:build unix

package interp

import (
	"errors"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// connect opens /dev/tcp/host/port or /dev/udp/host/port. Go's resolver would
// add to every start of gsh, so names come only from /etc/hosts.
func connect(datagrams bool, host, service string) (fd int, err error) {
	port, err := strconv.ParseUint(service, 10, 16)
	for _, fields := range tableRows("/etc/services") {
		if err != nil && len(fields) > 1 && fields[0] == service {
			number, _, _ := strings.Cut(fields[1], "/")
			port, err = strconv.ParseUint(number, 10, 16)
		}
	}
	if err != nil {
		return -1, errors.New("Servname not supported for ai_socktype") //nolint:staticcheck // as C words it
	}
	kind := unix.SOCK_STREAM
	if datagrams {
		kind = unix.SOCK_DGRAM
	}
	err = errors.New("Name or service not known (gsh looks only in /etc/hosts)") //nolint:staticcheck // as C words it
	for _, address := range addressesOf(host) {
		family, target := unix.AF_INET6, unix.Sockaddr(&unix.SockaddrInet6{Port: int(port), Addr: address.As16()})
		if address.Is4() {
			family, target = unix.AF_INET, &unix.SockaddrInet4{Port: int(port), Addr: address.As4()}
		}
		syscall.ForkLock.RLock()
		if fd, err = unix.Socket(family, kind, 0); err == nil {
			unix.CloseOnExec(fd)
		}
		syscall.ForkLock.RUnlock()
		if err != nil {
			continue
		}
		if err = unix.Connect(fd, target); err == nil {
			return fd, nil
		}
		unix.Close(fd)
	}
	return -1, err
}

func addressesOf(host string) (addresses []netip.Addr) {
	if address, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{address}
	}
	for _, fields := range append(tableRows("/etc/hosts"), []string{"127.0.0.1", "localhost"}) {
		if address, err := netip.ParseAddr(fields[0]); err == nil && slices.Contains(fields[1:], host) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// tableRows returns the words on each line of a system table, which may be missing.
func tableRows(name string) (rows [][]string) {
	data, _ := os.ReadFile(name)
	for line := range strings.Lines(string(data)) {
		line, _, _ = strings.Cut(line, "#")
		if fields := strings.Fields(line); len(fields) > 0 {
			rows = append(rows, fields)
		}
	}
	return rows
}
