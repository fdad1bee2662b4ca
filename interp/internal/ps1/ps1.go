// Package ps1 decodes the backslash escapes of bash's prompts.
package ps1

import (
	"cmp"
	"os"
	"os/user"
	"path"
	"strconv"
	"strings"
	"time"

	"gsh/internal/parse/printf"
	"gsh/internal/parse/quote"
	"gsh/internal/sys/safetext"
)

// Facts are what the escapes stand for.
type Facts struct {
	// Shell is $0, and Version is $BASH_VERSION.
	Shell, Version string
	Dir, Home      string
	// DirTrim is $PROMPT_DIRTRIM.
	DirTrim                            int
	Jobs, HistoryNumber, CommandNumber int
	// Expanded says that the result will be expanded as if in double quotes, so
	// that a directory named $(cmd) must be quoted.
	Expanded bool
	// Marks turns \[ and \] into \x01 and \x02, for a line editor.
	Marks bool
}

// Decode replaces the escapes in a prompt, and leaves unknown ones as they are.
func Decode(prompt string, facts Facts) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(prompt, `\`)
		if rest == "" {
			return out.String() + prompt
		}
		out.WriteString(before)
		text, length := facts.escape(rest)
		out.WriteString(text)
		prompt = rest[length:]
	}
}

// escape decodes what follows a backslash.
func (f Facts) escape(rest string) (text string, length int) {
	switch c := rest[0]; {
	case c >= '0' && c <= '7':
		length = min(3, len(rest))
		code, err := strconv.ParseUint(rest[:length], 8, 16)
		if err != nil {
			return `\`, 0
		}
		return strings.Trim(string([]byte{byte(code)}), "\x00"), length
	case strings.HasPrefix(rest, "D{"):
		layout, _, _ := strings.Cut(rest[2:], "}")
		return f.literal(printf.Strftime(layout, time.Now())), min(len(rest), len("D{}")+len(layout))
	case c == '[' || c == ']':
		if f.Marks {
			text = map[byte]string{'[': "\x01", ']': "\x02"}[c]
		}
		return text, 1
	case c == '\\':
		return `\`, 1
	}
	if text, known := f.fact(rest[0]); known {
		return f.literal(text), 1
	}
	return `\`, 0
}

func (f Facts) literal(text string) string {
	if f.Expanded {
		return quote.Escape(text, "$`\"\\")
	}
	return text
}

func (f Facts) fact(letter byte) (text string, known bool) {
	if i := strings.IndexByte("aenr", letter); i >= 0 {
		return "\a\x1b\n\r"[i : i+1], true
	}
	if i := strings.IndexByte("dtT@A", letter); i >= 0 {
		return printf.Strftime([...]string{"%a %b %d", "%H:%M:%S", "%I:%M:%S", "%I:%M %p", "%H:%M"}[i], time.Now()), true
	}
	switch letter {
	case 'h', 'H':
		if text, _ = os.Hostname(); letter == 'h' {
			text, _, _ = strings.Cut(text, ".")
		}
	case 'u':
		text = "I have no name!"
		if account, err := user.LookupId(strconv.Itoa(os.Getuid())); err == nil {
			text = account.Username
		} else if name := os.Getenv("USER"); name != "" {
			text = name // macOS keeps its accounts elsewhere
		}
	case 'l':
		device, _ := os.Readlink("/proc/self/fd/0")
		if text = "tty"; strings.HasPrefix(device, "/dev/pts/") || strings.HasPrefix(device, "/dev/tty") {
			text = path.Base(device)
		}
	case 's':
		text = path.Base(f.Shell)
	case 'v', 'V':
		if text, _, _ = strings.Cut(f.Version, "("); letter == 'v' {
			text = strings.TrimSuffix(text, path.Ext(text))
		}
	case 'w':
		text = safetext.Line(trim(f.shortDir(), f.DirTrim))
	case 'W':
		text = safetext.Line(path.Base(f.shortDir()))
	case 'j':
		text = strconv.Itoa(f.Jobs)
	case '!':
		text = strconv.Itoa(max(1, f.HistoryNumber))
	case '#':
		text = strconv.Itoa(f.CommandNumber)
	case '$':
		if text = "$"; os.Geteuid() == 0 {
			text = "#"
		}
	default:
		return "", false
	}
	return text, true
}

func (f Facts) shortDir() string {
	if rest, ok := strings.CutPrefix(f.Dir, f.Home); ok && len(f.Home) > 1 && (rest == "" || rest[0] == '/') {
		return "~" + rest
	}
	return cmp.Or(f.Dir, ".")
}

// trim keeps a path's last elements, unless that saves no room.
func trim(dir string, keep int) string {
	head := ""
	if strings.HasPrefix(dir, "~/") {
		head = "~/"
	}
	elements := strings.Split(dir[len(head):], "/")
	if keep <= 0 || keep >= len(elements) {
		return dir
	}
	if short := head + ".../" + strings.Join(elements[len(elements)-keep:], "/"); len(short) < len(dir) {
		return short
	}
	return dir
}
