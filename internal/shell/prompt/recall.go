//go:build unix

package prompt

import (
	"github.com/chzyer/readline"

	"gsh/internal/sys/safetext"
)

// recall is the history as one line sees it. Edits to old commands last until
// the line ends.
type recall struct {
	// entries ends with the new line, and at is the one being edited.
	entries []string
	at      int
	search  *search
}

// search is a Ctrl-R or Ctrl-S in progress.
type search struct {
	query []rune
	// step is -1 towards older commands, or 1.
	step   int
	failed bool
	// origin is the entry at which it began.
	origin int
}

func (s *search) prompt() string {
	name := "i-search"
	if s.step < 0 {
		name = "reverse-" + name
	}
	if s.failed {
		name = "failed " + name
	}
	return "(" + name + ")`" + safetext.Line(fromRunes(s.query)) + "': "
}

// browsing reports whether the line is an old command, just as it was recalled.
func (e *editor) browsing() bool {
	return e.at < len(e.history) && e.line.IsCursorInEnd() && fromRunes(e.line.Runes()) == e.history[e.at]
}

func (e *editor) browse(key rune) (handled bool) {
	switch key {
	case readline.CharPrev:
		e.show(e.at - 1)
	case readline.CharNext:
		e.show(e.at + 1)
	case keyOldest:
		e.show(0)
	case keyNewest:
		e.show(len(e.history))
	case readline.CharBckSearch, readline.CharFwdSearch:
		e.show(e.at)
		e.search = &search{origin: e.at}
		e.searchKey(key)
	default:
		return false
	}
	return true
}

func (e *editor) show(entry int) {
	if entry < 0 || entry >= len(e.entries) {
		e.bell()
		return
	}
	e.entries[e.at] = fromRunes(e.line.Runes())
	e.at, e.undo = entry, nil
	e.line.Set(toRunes(e.entries[entry]))
}

// searchKey reports whether the search used the key. Any other key ends the
// search, and then acts on the command found.
func (e *editor) searchKey(key rune) (used bool) {
	s := e.search
	switch {
	case key == readline.CharBckSearch, key == readline.CharFwdSearch:
		if s.step = 1; key == readline.CharBckSearch {
			s.step = -1
		}
		e.find(e.at+s.step, e.entries[e.at])
	case isText(key):
		s.query = append(s.query, key)
		e.find(e.at, "")
	case key == keyPaste:
		s.query = append(s.query, toRunes(e.keys.readPaste())...)
		e.find(e.at, "")
	case key == readline.CharBackspace, key == readline.CharCtrlH:
		s.query = s.query[:max(0, len(s.query)-1)]
		e.find(s.origin, "")
	case key == readline.CharBell:
		e.show(s.origin)
		e.search = nil
	default:
		e.search = nil
		return false
	}
	return true
}

// find shows the nearest entry that holds the query and is not a copy of except.
func (e *editor) find(from int, except string) {
	s := e.search
	if s.failed = len(s.query) > 0; !s.failed {
		return
	}
	for entry := from; entry >= 0 && entry < len(e.entries); entry += s.step {
		if at := (readline.Runes{}).IndexAllBck(toRunes(e.entries[entry]), s.query); at >= 0 && e.entries[entry] != except {
			e.show(entry)
			e.moveTo(at)
			s.failed = false
			return
		}
	}
}
