package wardens

import (
	"slices"

	"gsh/internal/kernel/gate"
)

// OutputOf returns the file in which a process's output ends up, or "" when it
// is none of the records'. It needs Linux's /proc.
func OutputOf(pid int, records []Record) string {
	for _, record := range records {
		for fd := 1; fd <= 2 && record.Guarded; fd++ {
			if slices.Contains(record.Pipes, gate.Process(pid).Stream(fd)) {
				return record.Output
			}
		}
	}
	return ""
}
