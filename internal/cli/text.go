package cli

import "gsh/internal/sys/safetext"

func counted(n int, noun string) string {
	return safetext.Counted(n, noun)
}
