package agent

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
)

const (
	claudeEval         = " && eval "
	claudeSnapshotMark = "claude-code-snapshot-started"

	// Claude Code 2.1 opens each call by tidying LD_LIBRARY_PATH. That text is
	// known by its length and hash.
	claudeTidyStart  = "{ 'eval' 'case "
	claudeTidyLength = 874
	claudeTidyHash   = "075b81d715ee180a7d07ac2072cf2dfb0d7b24a67495e25e0d27e0dac1e59dd6"
)

func unwrapClaude(text, home string, env environ.List) (Wrapper, bool) {
	if strings.HasSuffix(text, "-cwd") || strings.HasSuffix(text, "-cwd'") {
		return unwrapClaudeCommand(text, home, env)
	}
	probe := strings.HasPrefix(text, claudeTidyStart) && strings.HasSuffix(text, "} && env")
	firstLine, _, _ := strings.Cut(strings.TrimLeft(text, " \n"), "\n")
	snapshot := strings.Contains(firstLine, claudeSnapshotMark) || strings.HasPrefix(firstLine, "SNAPSHOT_FILE=")
	if !probe && !snapshot || env.Get("CLAUDECODE") == "" || modelWritesText(env) {
		return Wrapper{}, false
	}
	exact := probe && isClaudeTidy(strings.TrimSuffix(text, " && env"))
	return Wrapper{Agent: Claude, Command: text, Startup: true, Routine: exact || parentIsClaude(env) || parentIsNamed(Claude)}, true
}

// unwrapClaudeCommand reads `SET-UP && eval 'COMMAND' && pwd -P >| FILE`.
func unwrapClaudeCommand(text, home string, env environ.List) (Wrapper, bool) {
	at := strings.Index(text, claudeEval)
	if at < 0 {
		return Wrapper{}, false
	}
	s := scanner{rest: text[at+len(claudeEval):]}
	wrapper := Wrapper{Agent: Claude, before: text[:at+len(claudeEval)], Command: s.word()}
	wrapper.after = s.rest
	_ = s.skip(" < /dev/null") || s.skip(` \< /dev/null`) || s.skip(" </dev/null")
	s.expect(" && pwd -P >| ")
	if file := s.word(); !s.done() || !strings.HasPrefix(filepath.Base(file), "claude-") {
		return Wrapper{}, false
	}
	// The set-up changes with each release, but a model has no say in it.
	return wrapper, parentIsClaude(env) || isClaudeSetUp(text[:at], home, env)
}

// isClaudeSetUp reports whether text does no more than load Claude's snapshot,
// which commands cannot write, and reset the shell.
func isClaudeSetUp(text, home string, env environ.List) bool {
	s := scanner{rest: text}
	for first := true; first || s.skip(" && "); first = false {
		switch {
		case s.skip("source "):
			if !inFolder(s.word(), filepath.Join(Folder(Claude, home, env), "shell-snapshots")) {
				return false
			}
		case s.skip(`\builtin shopt -u extglob`), s.skip("shopt -u extglob"):
			s.skip(" failglob")
		case s.skip(`{ \builtin unalias -- `):
			s.word()
			s.expect(`; \builtin unset -f -- `)
			s.word()
			s.expect("; } >/dev/null 2>&1")
		case isClaudeTidy(s.rest[:min(len(s.rest), claudeTidyLength)]):
			s.rest = s.rest[claudeTidyLength:]
		default:
			return false
		}
		s.skip(" 2>/dev/null")
		s.skip(" || true")
	}
	return s.done()
}

func isClaudeTidy(text string) bool {
	if len(text) != claudeTidyLength {
		return false
	}
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:]) == claudeTidyHash
}

// SearchCommand returns the grep, find or rg command that Claude's snapshot
// turned into `exec -a NAME /path/to/claude ARGS`, or nil for anything else.
// env is gsh's own, and not the command's.
func SearchCommand(path, name string, args []string, env environ.List) []string {
	var program string
	var added []string
	switch name {
	case "ugrep":
		program, added = "grep", []string{
			"-G", "--ignore-files", "--hidden", "-I", "--encoding=UTF-8", "--exclude-dir=.git", "--exclude-dir=.svn",
			"--exclude-dir=.hg", "--exclude-dir=.bzr", "--exclude-dir=.jj", "--exclude-dir=.sl", "-Y", "-J1", "--directories=read",
		}
	case "bfs":
		program, added = "find", []string{"-S dfs", "-regextype findutils-default"}
	case "rg":
		program = "rg"
	default:
		return nil
	}
	if !fsys.SameFile(path, env.Get("CLAUDE_CODE_EXECPATH")) {
		return nil
	}
	args = args[1:]
	for _, option := range added {
		if words := strings.Fields(option); len(args) >= len(words) && slices.Equal(args[:len(words)], words) {
			args = args[len(words):]
		}
	}
	// These make ugrep run other programs, so they are no longer grep.
	if program == "grep" && slices.ContainsFunc(args, func(arg string) bool {
		return slices.ContainsFunc([]string{"---", "--filter", "--pager", "--view", "--config", "--save-config"}, func(option string) bool {
			return strings.HasPrefix(arg, option)
		})
	}) {
		return nil
	}
	return append([]string{program}, args...)
}
