package agent

import (
	"path/filepath"
	"strings"

	"gsh/internal/sys/environ"
)

// unwrapGemini reads a subshell that lists its jobs on the way out, with the
// command pasted into it. The wrapper is short, so all of it is checked.
func unwrapGemini(text, _ string, _ environ.List) (Wrapper, bool) {
	const after = "\n)\n__code=$?\nexit $__code"
	s := scanner{rest: text}
	if !s.skip("shopt -u promptvars nullglob extglob nocaseglob dotglob; _bgpids_file=") {
		return Wrapper{}, false
	}
	file := s.word()
	s.expect("\n(\n  trap 'jobs -p > \"$_bgpids_file\"' EXIT\n")
	command, ok := strings.CutSuffix(s.rest, after)
	wrapper := Wrapper{Agent: Gemini, Command: command, before: text[:len(text)-len(s.rest)], after: after, pasted: true}
	return wrapper, ok && !s.failed && filepath.Base(file) == "bgpids.tmp"
}
