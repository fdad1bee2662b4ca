//go:build unix

package sandbox

import (
	"os"
	"strconv"
	"sync"

	"gsh/internal/sys/fsys"
)

// LookAhead reads the host on another processor, while the caller builds a profile.
func LookAhead() *Lookahead {
	l := &Lookahead{sync.OnceValue(ownIdentity), sync.OnceValue(func() []byte {
		table, _ := fsys.Read("/proc/self/net/unix", fsys.SmallFile) // only Linux has it, and needs it
		return table
	})}
	go func() {
		l.identity()
		l.socketTable()
	}()
	return l
}

func ownIdentity() string {
	identity := surroundings()
	self, _ := os.Executable() // Start reports that
	if info, err := os.Stat(self); err == nil {
		identity += "\x00\x00" + strconv.FormatInt(info.Size(), 10) + "\x00\x00" + strconv.FormatInt(info.ModTime().UnixNano(), 10)
	}
	return identity
}
