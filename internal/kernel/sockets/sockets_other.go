//go:build !linux

package sockets

// Table lists nothing here.
type Table struct{}

// Host returns the table of this process's network.
func Host() *Table { return new(Table) }

// Of returns the table of another process's network.
func Of(int, func(family, kind, protocol int) (int, error)) *Table { return new(Table) }

// Listeners returns nil.
func (*Table) Listeners(uint16) []TCP { return nil }

// HeldBy returns nil.
func HeldBy(int) []Inode { return nil }

// Describe knows nothing of a socket here.
func Describe(TCP) string { return "a program" }

// RandomPorts returns the range that IANA sets aside.
func RandomPorts() (first, last uint16) { return 49152, 65535 }
