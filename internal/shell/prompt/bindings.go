//go:build unix

package prompt

import (
	"slices"
	"unicode"

	"github.com/chzyer/readline"
)

// press acts on a key that does not end the line. The bindings are those of
// bash's emacs mode.
func (e *editor) press(key rune) {
	if isText(key) {
		// A run of typing is undone as one.
		if !isText(e.lastKey) {
			e.remember()
		}
		e.line.WriteRune(key)
		return
	}
	if e.moveCursor(key) || e.browse(key) {
		return
	}
	switch key {
	case readline.CharCtrlL:
		if !e.dumb {
			e.keys.write("\x1b[H\x1b[2J")
			e.restart()
		}
	case keyUndo:
		if last := len(e.undo) - 1; last >= 0 {
			e.line.SetWithIdx(e.undo[last].cursor, e.undo[last].text)
			e.undo = e.undo[:last]
		}
	default:
		before := e.remember()
		if e.change(key); slices.Equal(before, e.line.Runes()) {
			e.undo = e.undo[:len(e.undo)-1]
		}
	}
}

func isText(key rune) bool { return key >= ' ' && key != readline.CharBackspace }

func (e *editor) remember() []rune {
	const depth = 100
	text := e.line.Runes()
	e.undo = append(e.undo[max(0, len(e.undo)-depth):], frame{text: text, cursor: e.line.Pos()})
	return text
}

func (e *editor) moveTo(cursor int) { e.line.SetWithIdx(cursor, e.line.Runes()) }

func (e *editor) moveCursor(key rune) (moved bool) {
	text, at := cursorText(e.line.Runes()), e.line.Pos()
	start, end := text.back(at, inRow), text.forward(at, inRow)
	switch {
	case key == readline.CharBackward:
		at = text.previous(at)
	case key == readline.CharForward:
		at = text.next(at)
	case key == readline.MetaBackward:
		at = text.wordStart(at, inWord)
	case key == readline.MetaForward:
		at = text.wordEnd(at)
	case key == readline.CharLineStart:
		at = start
	case key == readline.CharLineEnd:
		at = end
	// Up and Down leave a recalled command at once, unless the cursor has moved in it.
	case key == readline.CharPrev && start > 0 && !e.browsing():
		at = min(text.back(start-1, inRow)+at-start, start-1)
	case key == readline.CharNext && end < len(text):
		at = min(end+1+at-start, text.forward(end+1, inRow))
	default:
		return false
	}
	e.moveTo(at)
	return true
}

func (e *editor) change(key rune) {
	text, at := cursorText(e.line.Runes()), e.line.Pos()
	switch key {
	case readline.CharBackspace, readline.CharCtrlH:
		for range at - text.previous(at) {
			e.line.Backspace()
		}
	case readline.CharDelete, keyDelete:
		for range text.next(at) - at {
			e.line.Delete()
		}
	case readline.CharKill:
		e.kill(at, max(text.forward(at, inRow), text.next(at)))
	case readline.CharCtrlU:
		e.kill(text.back(at, inRow), at)
	case readline.CharCtrlW:
		e.kill(text.wordStart(at, inArgument), at)
	case readline.MetaBackspace:
		e.kill(text.wordStart(at, inWord), at)
	case readline.MetaDelete:
		e.kill(at, text.wordEnd(at))
	case readline.CharCtrlY:
		e.line.WriteRunes(slices.Clone(e.killed))
	case readline.CharTranspose:
		e.line.Transpose()
	case readline.CharTab:
		e.completeWord()
	case keyNewline:
		e.line.WriteRune('\n')
	case keyPaste:
		e.line.WriteRunes(toRunes(e.keys.readPaste()))
	case keyLiteral:
		if r, _ := e.keys.readRune(); r != 0 {
			e.line.WriteRune(r)
		}
	case keyLastWord:
		if len(e.history) > 0 {
			last := cursorText(toRunes(e.history[len(e.history)-1]))
			e.line.WriteRunes(last[last.wordStart(len(last), inArgument):])
		}
	}
}

// kill cuts text for Ctrl-Y. Cuts made by repeating a key join up.
func (e *editor) kill(from, to int) {
	if from == to {
		return
	}
	text := e.line.Runes()
	switch e.lastKey {
	case readline.CharKill, readline.CharCtrlU, readline.CharCtrlW, readline.MetaBackspace, readline.MetaDelete:
	default:
		e.killed = nil
	}
	if from < e.line.Pos() {
		e.killed = slices.Concat(text[from:to], e.killed)
	} else {
		e.killed = slices.Concat(e.killed, text[from:to])
	}
	e.line.SetWithIdx(from, slices.Delete(text, from, to))
}

// cursorText finds places in the line. readline's own motions know only ASCII
// words, and step between a letter and its accent.
type cursorText []rune

func inRow(r rune) bool      { return r != '\n' }
func inArgument(r rune) bool { return !unicode.IsSpace(r) }
func inWord(r rune) bool     { return unicode.IsLetter(r) || unicode.IsDigit(r) || isMark(r) }

func (t cursorText) back(at int, over func(rune) bool) int {
	for at > 0 && over(t[at-1]) {
		at--
	}
	return at
}

func (t cursorText) forward(at int, over func(rune) bool) int {
	for at < len(t) && over(t[at]) {
		at++
	}
	return at
}

func (t cursorText) previous(at int) int { return max(0, t.back(at, isMark)-1) }
func (t cursorText) next(at int) int     { return t.forward(min(at+1, len(t)), isMark) }

func (t cursorText) wordStart(at int, inside func(rune) bool) int {
	return t.back(t.back(at, func(r rune) bool { return !inside(r) }), inside)
}

func (t cursorText) wordEnd(at int) int {
	return t.forward(t.forward(at, func(r rune) bool { return !inWord(r) }), inWord)
}
