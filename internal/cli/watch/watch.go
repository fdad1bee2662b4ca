// Package watch shows what agents run, in every workspace, and takes the
// person's answers to their requests.
package watch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"gsh/internal/approval"
	"gsh/internal/cli/logview"
	"gsh/internal/sys/safetext"
	"gsh/internal/sys/term"
	"gsh/internal/workspace"
)

const (
	tick = 100 * time.Millisecond
	// A call that ends within holdBack gets one line rather than two.
	holdBack = 700 * time.Millisecond
	// settle is the gap between two requests, in which a key meant for the
	// first is dropped rather than answering the second unseen.
	settle = 500 * time.Millisecond
	// A request that no call has made for staleAfter is not brought up: its agent has moved on.
	staleAfter = 10 * time.Minute
	bell       = "\a"
)

type view struct {
	out    *os.File
	keys   *term.Keyboard // nil without a terminal
	store  *approval.Store
	logs   *logs
	feed   logview.Feed
	format logview.Format
	footer approval.Footer

	dialog  *approval.Dialog
	waiting int
	// scrolled is set when the dialog's card is too tall to redraw. It is then
	// printed once, and the feed pauses so as not to push it away.
	scrolled bool
	closed   time.Time
	// passed holds the requests that were put off, or listed without a terminal.
	passed []string
	// reviewed is when the person last asked for the stale requests too.
	reviewed time.Time
	problem  string
}

// Run shows the feed until ctx ends or the person quits. Without a terminal on
// both in and out it only prints, and calls do not wait for it.
func Run(ctx context.Context, user workspace.User, in, out *os.File) error {
	v := &view{
		out: out, store: approval.Open(user), logs: followLogs(user),
		format: logview.Format{Painter: term.PainterFor(out), Live: true}, footer: approval.Footer{Out: out},
	}
	if term.IsTerminal(in) && term.IsTerminal(out) {
		var err error
		if v.keys, err = term.OpenKeyboard(in); err != nil {
			return err
		}
		defer v.keys.Close()
		defer v.footer.Erase()
		stop, err := v.store.Watch()
		if err != nil {
			return err
		}
		defer stop()
	} else {
		v.print("gsh: watching every workspace. There is no terminal, so answer requests with `gsh approve ID`")
	}
	for ctx.Err() == nil {
		v.refresh()
		if v.keys == nil {
			time.Sleep(tick)
			continue
		}
		input, err := v.keys.Read(tick)
		if errors.Is(err, io.EOF) || err == nil && v.press(input) {
			break
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *view) print(lines ...string) {
	v.footer.Erase()
	fmt.Fprintln(v.out, strings.Join(lines, "\n"))
}

func (v *view) refresh() {
	records, logErr := v.logs.poll()
	for _, record := range records {
		v.feed.Add(record)
	}
	waiting, storeErr := v.store.Waiting()
	if err := errors.Join(logErr, storeErr); err != nil && err.Error() != v.problem {
		v.problem = err.Error()
		v.print("gsh: warning: " + safetext.Block(v.problem))
	}
	v.waiting = len(waiting)
	if v.dialog != nil && !slices.ContainsFunc(waiting, func(e *approval.Entry) bool { return e.ID == v.dialog.Entry.ID }) {
		v.closeDialog()
	}
	if !v.scrolled {
		for _, item := range v.feed.Take(holdBack) {
			if !item.Detail {
				v.printItem(item)
			}
		}
	}
	waiting = slices.DeleteFunc(waiting, func(e *approval.Entry) bool {
		return slices.Contains(v.passed, e.ID) || time.Since(e.Asked) > staleAfter && e.Asked.Add(staleAfter).After(v.reviewed)
	})
	if v.keys == nil {
		for _, entry := range waiting {
			v.print(entry.Card().Rows(v.format.Painter, 0)...)
			v.passed = append(v.passed, entry.ID)
		}
		return
	}
	if v.dialog == nil && len(waiting) > 0 && time.Since(v.closed) >= settle {
		v.dialog = &approval.Dialog{Entry: mostUrgent(waiting)}
		fmt.Fprint(v.out, bell)
		_ = v.keys.Discard() // a terminal that is gone shows at the next read
	}
	v.draw()
}

// printItem breaks a long line between words.
func (v *view) printItem(item *logview.Item) {
	const indent = "    "
	plain, columns := v.format, 0
	if plain.Painter = false; v.keys != nil {
		columns, _ = term.Size(v.out)
	}
	rows := approval.Wrap(plain.Line(item), columns)
	if len(rows) == 1 {
		v.print(v.format.Line(item))
		return
	}
	v.print(rows[0])
	for _, row := range approval.Wrap(strings.Join(rows[1:], ""), columns-len(indent)) {
		v.print(indent + row)
	}
}

// mostUrgent prefers the oldest request that a call may still be waiting on.
func mostUrgent(waiting []*approval.Entry) *approval.Entry {
	for _, entry := range waiting {
		if !entry.Lasting && time.Since(entry.Asked) < approval.Patience {
			return entry
		}
	}
	return waiting[len(waiting)-1]
}

func (v *view) closeDialog() {
	v.dialog, v.scrolled, v.closed = nil, false, time.Now()
}

func (v *view) draw() {
	columns, height := term.Size(v.out)
	painter := v.format.Painter
	if v.dialog == nil {
		status := "Watching every workspace.  [q]uit"
		if v.waiting > 0 && time.Since(v.closed) >= settle {
			status = fmt.Sprintf("Watching every workspace; %d stale or put off.  [r]eview  [q]uit", v.waiting)
		}
		v.footer.Draw(painter.PaintEach(term.Faint, approval.Wrap(status, columns)))
		return
	}
	question := v.dialog.Question()
	if !v.dialog.Saying() {
		question += "  [l]ater"
		if v.waiting > 1 {
			question += fmt.Sprintf(" (+%d)", v.waiting-1)
		}
	}
	rows := painter.PaintEach(term.Bold, approval.Wrap(question+" ", columns))
	if !v.scrolled {
		card := append([]string{""}, v.dialog.Entry.Card().Rows(painter, columns)...)
		if v.scrolled = len(card)+len(rows) >= height || os.Getenv("TERM") == "dumb"; v.scrolled {
			v.print(card...)
		} else {
			rows = append(card, rows...)
		}
	}
	v.footer.Draw(rows)
}

func (v *view) press(input string) (quit bool) {
	saying := v.dialog != nil && v.dialog.Saying()
	switch key := strings.ToLower(strings.TrimRight(input, "\r\n")); {
	case input == approval.Interrupt, input == approval.EndOfFile, key == "q" && !saying:
		return true
	case key == "r" && !saying:
		v.passed, v.reviewed = nil, time.Now()
	case v.dialog == nil:
	case key == "l" && !saying:
		v.passed = append(v.passed, v.dialog.Entry.ID)
		v.closeDialog()
	default:
		if choice, done := v.dialog.Press(input); done {
			if _, err := v.store.Decide(v.dialog.Entry.ID, choice, approval.Person("gsh watch")); err != nil {
				v.print("gsh: " + safetext.Block(err.Error()))
			}
			v.closeDialog()
		}
	}
	return false
}
