//go:build unix && !linux

package selftest

import (
	"gsh/internal/wire"
	"gsh/sandbox"
)

const namelessFile = 0

func offerGate(conn *wire.Conn, _ bool) { conn.Close() }

func serveGate(*wire.Conn, *sandbox.Profile) (verdict func() string) {
	return func() string { return "only Linux has one" }
}
