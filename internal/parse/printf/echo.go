package printf

import (
	"strings"

	"gsh/internal/parse/quote"
)

// AppendEcho appends what echo prints. escapes is the default, which the options change.
func AppendEcho(out []byte, args []string, escapes, takesOptions bool) []byte {
	newline := true
	for ; takesOptions && len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == ""; args = args[1:] {
		for _, letter := range args[0][1:] {
			if letter == 'n' {
				newline = false
			} else {
				escapes = letter == 'e'
			}
		}
	}
	for i, arg := range args {
		if i > 0 {
			out = append(out, ' ')
		}
		stop := false
		if escapes {
			arg, stop = quote.Unescape(arg, quote.Echo)
		}
		if out = append(out, arg...); stop {
			return out
		}
	}
	if newline {
		out = append(out, '\n')
	}
	return out
}
