package approval

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"gsh/internal/sys/safetext"
	"gsh/internal/sys/term"
)

// Prompt puts the request to the person at tty, for as long as they take. An
// answer from `gsh watch` or `gsh approve` ends it too.
func (s *Store) Prompt(tty *os.File, r Request) (Answer, error) {
	// Calls that share a terminal take turns. The lock files are reused, so that they do not pile up.
	turn, err := s.lock(fmt.Sprintf("prompt-%d.lock", term.Session()%1021))
	if err != nil {
		return Answer{}, err
	}
	defer turn.Release()
	for id := ""; ; {
		answer, entry, err := s.advance(r, id, true)
		if err != nil || !answer.Waiting {
			return answer, err
		}
		id = entry.ID
		choice, answered, err := converse(tty, entry)
		if err != nil {
			return Answer{}, err
		}
		if !answered {
			continue
		}
		if _, err := s.Decide(id, choice, Person("terminal")); err != nil {
			fmt.Fprintf(tty, "gsh: %s\n", safetext.Block(err.Error()))
			if choice.Scope == "" && !entry.changed() {
				return Answer{}, err
			}
		}
	}
}

// converse reports answered as false when the answer came from elsewhere.
func converse(tty *os.File, entry *Entry) (choice Choice, answered bool, err error) {
	keys, err := term.OpenKeyboard(tty)
	if err != nil {
		return Choice{}, false, err
	}
	defer keys.Close()
	painter, dialog := term.PainterFor(tty), Dialog{Entry: entry}
	columns, _ := term.Size(tty)
	fmt.Fprintf(tty, "\n%s\n", strings.Join(entry.Card().Rows(painter, columns), "\n"))
	footer := Footer{Out: tty}
	defer footer.Erase()
	for !entry.changed() {
		footer.Draw(painter.PaintEach(term.Bold, Wrap(dialog.Question()+" ", columns)))
		input, err := keys.Read(100 * time.Millisecond)
		switch {
		case errors.Is(err, io.EOF), input == Interrupt, input == EndOfFile:
			return Choice{}, true, nil
		case err != nil:
			return Choice{}, false, err
		}
		if choice, done := dialog.Press(input); done {
			return choice, true, nil
		}
	}
	return Choice{}, false, nil
}

// Footer is the rows at the bottom of a terminal that are redrawn in place.
// None of them may be wide enough to wrap.
type Footer struct {
	Out   io.Writer
	shown string
}

// Draw replaces the rows, and leaves the cursor at the end of the last.
func (f *Footer) Draw(rows []string) {
	if text := strings.Join(rows, "\n"); text != f.shown {
		fmt.Fprint(f.Out, f.erasure()+text)
		f.shown = text
	}
}

// Erase removes the rows, and leaves the cursor where the first was.
func (f *Footer) Erase() { f.Draw(nil) }

func (f *Footer) erasure() string {
	switch {
	case f.shown == "":
		return ""
	case os.Getenv("TERM") == "dumb":
		return "\n"
	}
	return "\r" + strings.Repeat("\x1b[A", strings.Count(f.shown, "\n")) + "\x1b[J"
}
