// Package limits caps the processes and memory of one call.
package limits

import "strconv"

// Caps are a call's limits; 0 means none.
type Caps struct {
	// Processes counts threads too, as the kernel does.
	Processes int
	// Memory is in bytes.
	Memory int64
}

// Any reports whether there is a cap.
func (c Caps) Any() bool { return c != Caps{} }

func (c Caps) tooManyProcesses() string {
	return "the call was ended for running more than " + strconv.Itoa(c.Processes) + " processes and threads (sandbox.max_processes)"
}

func (c Caps) tooMuchMemory() string {
	return "the call was ended for using more than " + size(c.Memory) + " of memory (sandbox.max_memory)"
}

func size(bytes int64) string {
	unit := "bytes"
	for _, larger := range [...]string{"KiB", "MiB", "GiB", "TiB"} {
		if bytes%1024 != 0 {
			break
		}
		bytes, unit = bytes/1024, larger
	}
	return strconv.FormatInt(bytes, 10) + " " + unit
}
