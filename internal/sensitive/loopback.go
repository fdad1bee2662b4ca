package sensitive

import (
	"net/netip"
	"strings"
)

// IsLoopback reports whether the host in a URL is this machine, where a login
// is of no use to anyone else.
func IsLoopback(host string) bool {
	address, _ := netip.ParseAddr(strings.Trim(host, "[]"))
	return address.IsLoopback() || host == "localhost" || strings.HasSuffix(host, ".localhost")
}
