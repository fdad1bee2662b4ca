package agent

import (
	"path/filepath"
	"strings"

	"gsh/internal/sys/environ"
)

const (
	codexSaved        = "__CODEX_SNAPSHOT_"
	codexSnapshotMark = "echo '# Snapshot file'\n"
)

func unwrapCodex(text, home string, env environ.List) (Wrapper, bool) {
	s := scanner{rest: text}
	switch {
	case strings.HasPrefix(text, codexSaved), strings.HasPrefix(text, "if . '"):
		return unwrapCodexCommand(text, codexSnapshots(home, env))
	case s.skip("set -e; . "):
		ok := inFolder(s.word(), codexSnapshots(home, env)) && s.done() && !modelWritesText(env)
		return Wrapper{Agent: Codex, Command: text, Startup: true, Routine: true}, ok
	case strings.HasPrefix(text, "if [ ") && strings.Contains(text, codexSnapshotMark) && !modelWritesText(env):
		// Codex sets no variable for its own calls, and others' models could type this.
		parent := parentIsNamed(Codex)
		ok := parent || env.Get("CODEX_MANAGED_PACKAGE_ROOT") != "" || strings.Contains(env.Get("PATH"), "/codex-arg0")
		return Wrapper{Agent: Codex, Command: text, Startup: true, Routine: parent}, ok
	}
	return Wrapper{}, false
}

func codexSnapshots(home string, env environ.List) string {
	return filepath.Join(Folder(Codex, home, env), "shell_snapshots")
}

// unwrapCodexCommand reads `SAVE; . SNAPSHOT; RESTORE; exec SHELL -c 'COMMAND'`.
// Codex's model can also send a whole text of its own, so each line is checked.
func unwrapCodexCommand(text, snapshots string) (Wrapper, bool) {
	s := scanner{rest: text}
	// saved maps each of the wrapper's variables to the one whose value it holds.
	saved := make(map[string]string, 128)
	for !s.failed && !s.skip("exec ") {
		readCodexLine(&s, saved, snapshots)
		s.expect("\n")
	}
	shell := s.word()
	s.expect(" -c ")
	wrapper := Wrapper{Agent: Codex, before: text[:len(text)-len(s.rest)], Command: s.word()}
	return wrapper, s.done() && IsSelf(shell)
}

func readCodexLine(s *scanner, saved map[string]string, snapshots string) {
	switch {
	case strings.HasPrefix(s.rest, "\n"), s.skip("fi"):
	case strings.HasPrefix(s.rest, codexSaved):
		holder := s.name()
		s.expect(`="${`)
		saved[holder] = s.name()
		if !s.skip(`+x}"`) {
			s.expect(`-}"`)
		}
	case s.skip("if . "):
		s.failed = !inFolder(s.word(), snapshots) || s.failed
		s.expect(" >/dev/null 2>&1; then :; fi")
	case s.skip(`if [ -n "$__CODEX_SNAPSHOT_PROXY_ENV_SET" ] || [ -n "${CODEX_NETWORK_PROXY_ACTIVE+x}" ]; then`):
	case s.skip(`if [ -n "${PATH:-}" ]; then export PATH=`):
		readCodexPath(s)
	case s.skip(`if [ -n "${`):
		readCodexRestore(s, saved)
	case s.skip("builtin unset "):
		first := s.name()
		s.expect(" ")
		second := s.name()
		s.expect(" 2>/dev/null || command unset ", first, " ", second)
		s.failed = s.failed || saved[first] == "" || saved[second] == ""
	default:
		s.failed = true
	}
}

// readCodexRestore reads the three lines that give a variable back its own value.
func readCodexRestore(s *scanner, saved map[string]string) {
	flag := s.name()
	name := saved[flag]
	s.expect("}\" ]; then\n  if [ -z \"${", name, `+x}" ] || [ "${`, name, `-}" != "${`)
	holder := s.name()
	s.expect(`}" ]; then export `, name, `="${`, holder, `}"; else export `, name, "; fi\n",
		"else builtin unset ", name, " 2>/dev/null || command unset ", name, "; fi")
	s.failed = s.failed || name == "" || saved[holder] != name
}

// readCodexPath reads the line that puts Codex's bundled programs on PATH. They
// lie beside its own binary, which is the caller.
func readCodexPath(s *scanner) {
	quoted := s.rest
	s.expect("'")
	dir, rest, _ := strings.Cut(s.rest, "'")
	s.rest = rest
	s.expect(`:"$PATH"; else export PATH=`, quoted[:min(len(quoted), len(dir)+2)], "; fi")
	if program := parentProgram(); filepath.IsAbs(program) && parentIsNamed(Codex) {
		s.failed = s.failed || filepath.Dir(dir) != filepath.Dir(filepath.Dir(program))
	} else {
		s.failed = s.failed || filepath.Base(dir) != "codex-path" || !strings.Contains(dir, "/@openai/")
	}
	s.failed = s.failed || strings.Contains(dir, ":")
}

// Unexporting returns Codex's snapshot script, changed so that it leaves out
// the named variables. Codex loads the snapshot before each later command, where
// one call's socket and proxy settings would replace that command's own.
func (w Wrapper) Unexporting(names []string) string {
	if w.Agent != Codex || !w.Startup {
		return w.Command
	}
	return strings.Replace(w.Command, codexSnapshotMark, "export -n "+strings.Join(names, " ")+"\n"+codexSnapshotMark, 1)
}
