//go:build unix

package prompt

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chzyer/readline"

	"gsh/completions"
	"gsh/internal/sys/safetext"
	"gsh/interp"
)

// request describes the line to be read.
type request struct {
	prompt  string
	history []string
	// dumb is set for a terminal that knows no escape sequences.
	dumb bool
	// ownRow starts the prompt on a new row when output has left the last unfinished.
	ownRow   bool
	complete func(beforeCursor string) completions.Result
	// colours, if not nil, gives the line its colour.
	colours *colourist
	// signalled, if not nil, ends the reading when it is closed.
	signalled <-chan struct{}
}

// editor reads lines from a terminal.
type editor struct {
	keys keyReader
	// killed is the text that Ctrl-Y brings back, on this line or a later one.
	killed []rune

	request
	line    *readline.RuneBuffer
	display display
	// heading is the prompt up to its last line.
	heading string
	// echo is off after `stty -echo`, when only the prompt is shown.
	echo    bool
	lastKey rune
	undo    []frame
	recall
}

var errNoTerminal = errors.New("the terminal cannot be set up")

func newLine() *readline.RuneBuffer {
	// Told that it has no terminal, the buffer draws nothing.
	return readline.NewRuneBuffer(io.Discard, "", &readline.Config{FuncIsTerminal: func() bool { return false }}, 0)
}

// read returns what was entered, which has several lines after a paste. The
// errors are io.EOF, interp.ErrInterrupted and errNoTerminal.
func (e *editor) read(r request) (string, error) {
	e.awaitTerminal()
	echo, restore, err := e.keys.makeRaw()
	if err != nil {
		return "", errNoTerminal
	}
	defer restore()
	e.request, e.echo, e.line, e.undo, e.lastKey = r, echo, newLine(), nil, keyNone
	e.recall = recall{entries: append(slices.Clone(r.history), ""), at: len(r.history)}
	last := lastLineOf(r.prompt)
	e.heading, e.prompt = join(promptGlyphs(r.prompt[:last])), r.prompt[last:]
	if e.display = new(teletype); !r.dumb {
		e.display = new(screen)
		if width, _ := e.keys.size(); r.ownRow {
			// A row of spaces wraps unless it starts in the first column.
			e.keys.write(strings.Repeat(" ", width) + "\r" + eraseBelow)
		}
		e.keys.write(pasteOn)
	}
	e.restart()
	err = e.edit()
	e.close(err)
	return fromRunes(e.line.Runes()), err
}

// lastLineOf returns where a prompt's last line starts.
func lastLineOf(prompt string) (at int) {
	hidden := false
	for i, c := range []byte(prompt) {
		if hidden = c == '\x01' || hidden && c != '\x02'; c == '\n' && !hidden {
			at = i + 1
		}
	}
	return at
}

// awaitTerminal reports whether it had to wait for the terminal's return.
func (e *editor) awaitTerminal() (waited bool) {
	for ; e.keys.lent(); waited = true {
		time.Sleep(20 * time.Millisecond)
	}
	return waited
}

func (e *editor) edit() error {
	done := make(chan struct{})
	defer close(done)
	go func(signalled <-chan struct{}) {
		select {
		case <-signalled:
			e.keys.wake()
		case <-done:
		}
	}(e.signalled)
	for {
		// Keys that arrive together are drawn together.
		for !e.keys.waiting() {
			e.colours.ask(e.line)
			e.draw()
			e.keys.idle()
			select {
			case <-e.signalled:
				return interp.ErrInterrupted
			default:
			}
			if e.awaitTerminal() {
				e.restart()
			}
		}
		key, err := e.keys.readKey()
		if err != nil {
			return err
		}
		if e.search != nil && e.searchKey(key) {
			continue
		}
		switch {
		case key == readline.CharEnter, key == readline.CharCtrlJ:
			return nil
		case key == readline.CharInterrupt:
			return interp.ErrInterrupted
		case key == readline.CharDelete && e.line.Len() == 0:
			return io.EOF
		}
		e.press(key)
		e.lastKey = key
	}
}

// close ends the line with the bytes that bash writes.
func (e *editor) close(err error) {
	e.search = nil
	e.colours.settle(e.line)
	e.line.MoveToLineEnd()
	e.draw()
	off, gap := pasteOff, "\n"
	if e.dumb {
		off, gap = "", ""
	}
	switch {
	case errors.Is(err, interp.ErrInterrupted):
		e.keys.write("^C" + off + "\n")
	case err == nil && e.echo:
		e.keys.write(e.display.leave() + off)
	default:
		e.keys.write(off + gap)
	}
}

func (e *editor) draw() {
	f := frame{prompt: e.prompt}
	if e.echo {
		f.text, f.cursor, f.colour = e.line.Runes(), e.line.Pos(), e.colours.current()
		if e.search != nil {
			f.prompt = e.search.prompt()
		}
	}
	width, height := e.keys.size()
	e.keys.write(e.display.draw(f, width, height))
}

// restart draws the whole prompt again, from where the cursor is.
func (e *editor) restart() {
	e.display.forget()
	e.keys.write(e.heading)
	e.draw()
}

func (e *editor) bell() { e.keys.write("\a") }

func (e *editor) completeWord() {
	before := fromRunes(e.line.Runes()[:e.line.Pos()])
	// Tab indents where there is nothing to complete, as in a here-document.
	if strings.Trim(before[strings.LastIndexByte(before, '\n')+1:], " \t") == "" {
		e.line.WriteRune('\t')
		return
	}
	switch result := e.complete(before); {
	case result.Insert != "":
		e.line.WriteRunes(toRunes(result.Insert))
	case len(result.Choices) > 1:
		cursor := e.line.Pos()
		e.line.MoveToLineEnd()
		e.draw()
		width, height := e.keys.size()
		e.keys.write(e.display.leave() + table(result.Choices, width, max(1, height-3)))
		e.moveTo(cursor)
		e.restart()
	default:
		e.bell()
	}
}

// table lists names down columns, in at most maxRows and a line that counts the rest.
func table(names []string, width, maxRows int) string {
	widest := 0
	for i, name := range names {
		names[i] = safetext.Line(name)
		widest = max(widest, columnsOf(names[i]))
	}
	const gap = 2
	across := max(1, (width-1+gap)/(widest+gap))
	rows := min((len(names)+across-1)/across, maxRows)
	shown := min(len(names), rows*across)
	var out strings.Builder
	for row := range rows {
		for i := row; i < shown; i += rows {
			if out.WriteString(names[i]); i+rows < shown {
				out.WriteString(strings.Repeat(" ", widest+gap-columnsOf(names[i])))
			}
		}
		out.WriteByte('\n')
	}
	if shown < len(names) {
		out.WriteString("and " + strconv.Itoa(len(names)-shown) + " more\n")
	}
	return out.String()
}
