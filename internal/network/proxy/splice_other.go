//go:build !linux

package proxy

import (
	"net"
	"sync/atomic"
)

// splice leaves everything to ordinary reads.
func splice(_, _ net.Conn, _ *atomic.Int64) error { return nil }
