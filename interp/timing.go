//go:build unix

package interp

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gsh/interp/internal/tree"
)

// usage is processor time.
type usage struct{ user, system time.Duration }

func usageOf(who ...int) (total usage) {
	for _, w := range who {
		var r unix.Rusage
		_ = unix.Getrusage(w, &r) // cannot fail for these
		total.user += time.Duration(r.Utime.Nano())
		total.system += time.Duration(r.Stime.Nano())
	}
	return total
}

func formatDuration(d time.Duration, precision int, long bool) string {
	prefix, suffix := "", ""
	if long {
		prefix, suffix, d = fmt.Sprintf("%dm", d/time.Minute), "s", d%time.Minute
	}
	fraction := fmt.Sprintf(".%03d", d.Milliseconds()%1000)[:precision+min(1, precision)]
	return fmt.Sprintf("%s%d%s%s", prefix, d/time.Second, fraction, suffix)
}

func builtinTimes(sh *shell, _ flagSet, _ []string) int {
	var out strings.Builder
	for _, u := range []usage{usageOf(unix.RUSAGE_SELF), usageOf(unix.RUSAGE_CHILDREN)} {
		out.WriteString(formatDuration(u.user, 3, true) + " " + formatDuration(u.system, 3, true) + "\n")
	}
	return sh.print(out.String())
}

// timed is the time keyword.
func (sh *shell) timed(c *tree.Time) {
	start, before := time.Now(), usageOf(unix.RUSAGE_SELF, unix.RUSAGE_CHILDREN)
	if c.Stmt != nil {
		sh.stmt(c.Stmt, false)
	} else {
		sh.status = 0
	}
	elapsed, after := time.Since(start), usageOf(unix.RUSAGE_SELF, unix.RUSAGE_CHILDREN)
	format := sh.valueOr("TIMEFORMAT", "\nreal\t%3lR\nuser\t%3lU\nsys\t%3lS")
	if c.Posix {
		format = "real %2R\nuser %2U\nsys %2S"
	}
	if report, err := formatTimes(format, elapsed, usage{after.user - before.user, after.system - before.system}); err != nil {
		sh.warn("TIMEFORMAT: %v", err)
	} else if format != "" {
		sh.printError(report + "\n")
	}
}

func formatTimes(format string, elapsed time.Duration, used usage) (string, error) {
	var out strings.Builder
	for {
		text, rest, _ := strings.Cut(format, "%")
		if rest == "" {
			return out.String() + format, nil
		}
		out.WriteString(text)
		precision := 3
		if '0' <= rest[0] && rest[0] <= '9' {
			precision, rest = min(3, int(rest[0]-'0')), rest[1:]
		}
		rest, long := strings.CutPrefix(rest, "l")
		switch letter := rest[:min(1, len(rest))]; letter {
		case "%":
			out.WriteByte('%')
		case "P":
			fmt.Fprintf(&out, "%.2f", 100*(used.user+used.system).Seconds()/max(elapsed.Seconds(), 1e-6))
		case "R", "U", "S":
			out.WriteString(formatDuration([...]time.Duration{elapsed, used.user, used.system}[strings.Index("RUS", letter)], precision, long))
		default:
			return "", fmt.Errorf("`%s': invalid format character", letter)
		}
		format = rest[1:]
	}
}
