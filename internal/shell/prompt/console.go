//go:build unix

package prompt

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"gsh/completions"
	"gsh/internal/parse"
	"gsh/internal/sys/term"
	"gsh/interp"
)

// Verdict is what would become of a line.
type Verdict int

// The verdicts. Unknown is that of a line which does not parse.
const (
	Unknown Verdict = iota
	Allow
	Ask
	Deny
)

// Line is a command to be judged, and where it would run.
type Line struct {
	Source, Dir string
	// Values are the shell's variables.
	Values []string
}

// Status is the state of the guards.
type Status struct {
	// Text is the mode and the sandbox's state, in a few words.
	Text string
	// Weak is set when commands are not confined.
	Weak bool
}

// Guards answers a Console's questions, from any goroutine.
type Guards interface {
	Status() Status
	// Explain judges a line and runs nothing. The text is safe for a terminal.
	Explain(Line) (verdict Verdict, text string)
}

// Console is the interp.Editor of gsh's interactive shell.
type Console struct {
	Guards Guards
	// Person puts the status before any prompt. Otherwise a PS1 that was set is
	// left exactly as it is, because an agent looks for it in the output.
	Person bool
	// Subcommands builds gsh's own command line, for completion.
	Subcommands func() *cobra.Command

	// editor is opened when first needed.
	editor *editor
	// explaining is set while no line runs.
	explaining bool
}

const (
	// statusEscape places the status in PS1.
	statusEscape = `\g`
	// defaultPS1 is the interpreter's, as it is bash's.
	defaultPS1 = `\s-\v\$ `
	// longestColoured spares the supervisor a pasted file at every key.
	longestColoured = 16 << 10
)

// ReadLine implements interp.Editor. It answers a line that starts with ? itself.
func (c *Console) ReadLine(prompt string, shell interp.View) (string, error) {
	if pending := shell.Pending(); pending != "" {
		return c.read(prompt, pending, shell)
	}
	for {
		line, err := c.read(c.withStatus(prompt, shell), "", shell)
		source, marked := cutMark(line)
		switch {
		case err != nil, !marked && !c.explaining:
			return line, err
		case strings.TrimSpace(source) != "":
			if err := c.explain(line, shell); err != nil {
				return "", err
			}
		case marked:
			if c.explaining = !c.explaining; c.explaining {
				write(stderr, "gsh: lines are now explained and not run; enter ? to run them again\n")
			}
		}
	}
}

func cutMark(line string) (source string, marked bool) {
	return strings.CutPrefix(strings.TrimLeft(line, " \t"), "?")
}

// explain reads the rest of a command, and prints its verdict.
func (c *Console) explain(text string, shell interp.View) error {
	for {
		source, _ := cutMark(text)
		if !unfinished(source) {
			shell.Remember(text)
			_, explanation := c.Guards.Explain(Line{shell.Expander()(source), shell.Dir(), shell.Values()})
			write(stderr, explanation)
			return nil
		}
		more, err := c.read("> ", text+"\n", shell)
		if err != nil {
			return interp.ErrInterrupted // the end of input abandons only this command
		}
		text += "\n" + more
	}
}

// unfinished reports whether the shell would ask for another line.
func unfinished(source string) (wantsMore bool) {
	reader := parse.NewReader(source+"\n", 1)
	reader.More = func(pending string) string {
		wantsMore = wantsMore || pending != ""
		return ""
	}
	for {
		if _, err := reader.Next(); err != nil {
			return wantsMore
		}
	}
}

func (c *Console) read(prompt, pending string, shell interp.View) (string, error) {
	if !shell.Editing() {
		return shell.ReadPlain(prompt)
	}
	if c.editor == nil {
		terminal, err := openTTY(stdin, stderr)
		if err != nil {
			return shell.ReadPlain(prompt)
		}
		c.editor = &editor{keys: keyReader{tty: terminal}}
	}
	r := request{
		prompt: prompt, history: shell.History(), dumb: isDumb(shell), ownRow: c.Person && pending == "",
		signalled: shell.Signalled(),
		complete: func(before string) completions.Result {
			source, _ := cutMark(pending + before)
			return completions.Complete(source, shell, c.Subcommands)
		},
	}
	if bool(painterFor(shell)) && c.showsStatus(shell) {
		r.colours = c.colourist(pending, shell)
	}
	line, err := c.editor.read(r)
	if errors.Is(err, errNoTerminal) {
		return shell.ReadPlain(prompt)
	}
	return line, err
}

func (c *Console) colourist(pending string, shell interp.View) *colourist {
	dir, env, expand := shell.Dir(), shell.Values(), shell.Expander()
	return &colourist{wake: c.editor.keys.wake, judge: func(text string) term.Style {
		source, _ := cutMark(pending + text)
		if len(source) > longestColoured || strings.TrimSpace(source) == "" {
			return term.Plain
		}
		verdict, _ := c.Guards.Explain(Line{expand(source), dir, env})
		return [...]term.Style{Unknown: term.Plain, Allow: term.Green, Ask: term.Yellow, Deny: term.Red}[verdict]
	}}
}

func (c *Console) showsStatus(shell interp.View) bool {
	ps1, _ := shell.Lookup("PS1")
	return c.Person || ps1 == defaultPS1 || strings.Contains(ps1, statusEscape)
}

// withStatus puts the status where PS1 says, or else before the prompt's last line.
func (c *Console) withStatus(prompt string, shell interp.View) string {
	if !c.showsStatus(shell) && !c.explaining {
		return prompt
	}
	status, style := c.Guards.Status(), term.Cyan
	if status.Weak {
		style = term.Red
	}
	if c.explaining {
		status.Text, style = status.Text+", explain only", term.Yellow
	}
	if ps1, _ := shell.Lookup("PS1"); strings.Contains(ps1, statusEscape) && strings.Contains(prompt, statusEscape) {
		return strings.ReplaceAll(prompt, statusEscape, status.Text)
	}
	at := lastLineOf(prompt)
	return prompt[:at] + painterFor(shell).Paint(style, "["+status.Text+"]") + " " + prompt[at:]
}

func isDumb(shell interp.View) bool {
	term, _ := shell.Lookup("TERM")
	return term == "" || term == "dumb"
}

func painterFor(shell interp.View) term.Painter {
	noColour, _ := shell.Lookup("NO_COLOR")
	return term.Painter(noColour == "" && !isDumb(shell) && shell.Editing())
}
