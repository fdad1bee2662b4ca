//go:build unix

package interp

import (
	"slices"
	"strings"

	"gsh/interp/internal/ps1"
	"gsh/interp/internal/tree"
)

// prompt decodes and expands the text of PS1 or the like. marks keeps \[ and \]
// for a line editor.
func (sh *shell) prompt(text string, marks bool) string {
	expands := sh.options[optPromptvars] || sh.options[optPosix]
	if strings.Contains(text, `\`) {
		trim, _ := parseInteger(sh.value("PROMPT_DIRTRIM"))
		text = ps1.Decode(text, ps1.Facts{
			Shell: sh.zero, Version: bashVersion, Dir: sh.valueOr("PWD", sh.dir), Home: sh.value("HOME"), DirTrim: int(trim),
			Jobs: len(sh.jobs), HistoryNumber: sh.history.Next(), CommandNumber: sh.proc.commandCount + 1, Expanded: expands, Marks: marks,
		})
	}
	if !expands || !strings.ContainsAny(text, "$`\\") {
		return text
	}
	status, substituted := sh.status, sh.substituted
	sh.enter()
	caught := sh.protect(func() { text = sh.text(tree.NewQuoted(text)) })
	sh.calls--
	if caught.kind == haltAll {
		panic(caught)
	}
	sh.status, sh.substituted = status, substituted
	return text
}

// runPromptCommands leaves $? as it was, as a trap does.
func (sh *shell) runPromptCommands() {
	before := sh.outcome
	for _, command := range slices.Clone(sh.variable("PROMPT_COMMAND").Values()) {
		sh.survive(func() { sh.evaluate(command, "PROMPT_COMMAND", 1) })
		sh.outcome = before
	}
}

// promptText expands a prompt variable. A failure in it costs only the prompt.
func (sh *shell) promptText(variable string, marks bool) string {
	text, status := sh.value(variable), sh.status
	sh.survive(func() { text = sh.prompt(text, marks) })
	sh.status = status
	return text
}
