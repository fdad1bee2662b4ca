//go:build !linux

package proxy

import "net"

// queued is of no use where the kernel cannot splice.
func queued(net.Conn) int64 { return 0 }
