package cli

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
	"gsh/internal/sys/term"
)

// YieldsToScript reports whether a subcommand's name is to run the script of
// that name in the current folder, as it did before there was such a subcommand.
func YieldsToScript(word string) bool {
	if !slices.Contains([]string{"allow", "diff", "launch", "status"}, word) || !fsys.IsRegular(word) {
		return false
	}
	if term.IsTerminal(os.Stderr) {
		fmt.Fprintf(os.Stderr, "gsh: warning: running the script ./%[1]s; for the subcommand `gsh %[1]s`, use another folder of the project\n", word)
	}
	return true
}

// Mistyped returns what to say of a first argument that names no script but is
// close to a subcommand, or else "".
func Mistyped(word string) string {
	if strings.ContainsAny(word, "/.") || len(word) > 20 || fsys.Exists(word) {
		return ""
	}
	root := Tree()
	root.SuggestionsMinimumDistance = 1 + min(len(word)/6, 1)
	meant := root.SuggestionsFor(word)
	for _, s := range subcommands {
		if isSwap(word, s.name) && !slices.Contains(meant, s.name) {
			meant = append(meant, s.name)
		}
	}
	if word == "version" {
		meant = []string{"--version"}
	}
	// bash also looks for a script on PATH.
	if _, err := exec.LookPath(word); err == nil || len(meant) == 0 || len(word) < 2 {
		return ""
	}
	return fmt.Sprintf("gsh: %s: no such subcommand or script; did you mean `gsh %s`?\n", safetext.Line(word), strings.Join(meant, "` or `gsh "))
}

// isSwap reports whether two words differ only in the order of two neighbouring letters.
func isSwap(a, b string) bool {
	for i := 1; i < len(a) && len(a) == len(b); i++ {
		if a[:i-1]+a[i:i+1]+a[i-1:i]+a[i+1:] == b {
			return true
		}
	}
	return false
}
