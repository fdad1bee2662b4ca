//go:build unix

package prompt

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"gsh/internal/sys/term"
)

// vt is as much of a terminal as the screen uses. Its rows never scroll away.
type vt struct {
	width, height int
	cells         map[cell]rune
	at            cell
	lowest        int
}

func (v *vt) feed(text string) {
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch r {
		case '\x1b':
			size = escapeLength(text)
			count, _ := strconv.Atoi(text[2 : size-1])
			v.control(text[size-1], count)
		case '\r':
			v.at.column = 0
		case '\n':
			v.at = cell{v.at.row + 1, 0}
		default:
			if v.at.column+columns(r) > v.width {
				v.at = cell{v.at.row + 1, 0}
			}
			if delete(v.cells, v.at); r != ' ' {
				v.cells[v.at] = r
			}
			v.at.column += columns(r)
		}
		v.lowest, text = max(v.lowest, v.at.row), text[size:]
	}
}

func (v *vt) control(final byte, count int) {
	switch final {
	case 'A':
		v.at.row = max(v.at.row-count, v.lowest-v.height+1)
	case 'C':
		v.at.column += count
	case 'J':
		for c := range v.cells {
			if c.row > v.at.row || c.row == v.at.row && c.column >= v.at.column {
				delete(v.cells, c)
			}
		}
	}
}

// After any edits, the terminal must show what a fresh one would, with the
// cursor on its character, even when the line is taller than the terminal.
func TestRandomEditsLeaveTheRightPicture(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("abcdefg日😀\n")
	for round := range 400 {
		terminal := &vt{width: 6 + random.IntN(6), height: []int{4, 100}[round%2], cells: map[cell]rune{}}
		s, f := new(screen), frame{prompt: "\x01\x1b[1m\x02$ "}
		for range 60 {
			f.text = slices.Clone(f.text)
			switch action := random.IntN(10); {
			case action < 6:
				f.text = slices.Insert(f.text, f.cursor, alphabet[random.IntN(len(alphabet))])
				f.cursor++
			case action == 6 && f.cursor > 0:
				f.text = slices.Delete(f.text, f.cursor-1, f.cursor)
				f.cursor--
			case action == 7:
				f.cursor = random.IntN(len(f.text) + 1)
			default:
				f.cursor, f.colour = len(f.text), []term.Style{term.Plain, term.Red}[random.IntN(2)]
			}
			terminal.feed(s.draw(f, terminal.width, terminal.height))
			glyphs, _, cursor := f.glyphs()
			cells := layout(glyphs, terminal.width)
			shift := terminal.at.row - cells[cursor].row
			good := terminal.at.column == cells[cursor].column
			for i, g := range glyphs {
				c := cell{cells[i].row + shift, cells[i].column}
				visible := cells[i].row >= s.top && cells[i].row < s.top+terminal.height
				if want := strings.TrimSpace(g.text); g.columns > 0 && want != "" && visible {
					good = good && string(terminal.cells[c]) == want
				}
			}
			tall := terminal.height > cells[len(glyphs)].row+10
			if tall && (shift != 0 || len(terminal.cells) != 1+len(f.text)-strings.Count(string(f.text), "\n")) {
				good = false
			}
			if !good {
				t.Fatalf("round %d, width %d: %q at %d is drawn wrongly, with the cursor at %v", round, terminal.width, string(f.text), f.cursor, terminal.at)
			}
		}
	}
}

func TestTypedTextCannotCommandTheTerminal(t *testing.T) {
	text := toRunes("a\x1b[2J\u202e\x9b")
	if got := new(screen).draw(frame{text: text, cursor: len(text)}, 80, 24); strings.ContainsAny(got, "\x1b\u202e") || !utf8.ValidString(got) {
		t.Errorf("drew %q", got)
	}
}
