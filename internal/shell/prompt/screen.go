//go:build unix

package prompt

import (
	"slices"
	"strconv"
	"strings"

	"gsh/internal/sys/term"
)

// frame is one state of the line being edited.
type frame struct {
	// prompt is the prompt's last line.
	prompt string
	text   []rune
	cursor int
	colour term.Style
}

const eraseBelow = "\x1b[J"

// glyphs returns what to draw, where the text starts, and where the cursor is.
func (f frame) glyphs() (all []glyph, start, cursor int) {
	all = promptGlyphs(f.prompt)
	start = len(all)
	for i, r := range f.text {
		if i == f.cursor {
			cursor = len(all)
		}
		all = appendTyped(all, r)
	}
	if f.cursor == len(f.text) {
		cursor = len(all)
	}
	return all, start, cursor
}

func (f frame) paint(text string) string { return term.Painter(true).Paint(f.colour, text) }

// display returns the bytes that bring a terminal from one frame to the next.
type display interface {
	draw(f frame, width, height int) string
	// leave ends the line, with the cursor at the end of the last frame.
	leave() string
	// forget makes the next frame start at the cursor.
	forget()
}

// screen is the display of a terminal that can move its cursor.
type screen struct {
	shown *frame
	width int
	// top is the first row on show, when the line is taller than the terminal.
	top int
	// wrapped is set when the cursor is on a row that holds nothing yet.
	wrapped bool
}

type cell struct{ row, column int }

// layout wraps glyphs as a terminal does. It returns each one's cell, and
// then the cell after the last.
func layout(glyphs []glyph, width int) []cell {
	cells := make([]cell, 0, len(glyphs)+1)
	var at cell
	for _, g := range glyphs {
		if at.column+g.columns > width || at.column == width && g.text == "\n" {
			at = cell{at.row + 1, 0}
		}
		cells = append(cells, at)
		if at.column += g.columns; g.text == "\n" {
			at = cell{at.row + 1, 0}
		}
	}
	if at.column == width {
		at = cell{at.row + 1, 0}
	}
	return append(cells, at)
}

// render returns glyphs[from:to], after which the cursor is in the last one's
// row, or in the next cell if that is known.
func render(glyphs []glyph, cells []cell, from, to int) string {
	var out strings.Builder
	for i := from; i < to; i++ {
		out.WriteString(glyphs[i].text)
		// A terminal wraps only when it has something to put on the next row.
		nothingFollows := i+1 == len(glyphs) || i+1 < to && glyphs[i+1].text == "\n"
		if nothingFollows && glyphs[i].text != "\n" && cells[i+1].row > cells[i].row {
			out.WriteString(" \r")
		}
	}
	return out.String()
}

func (s *screen) draw(f frame, width, height int) string {
	glyphs, start, cursor := f.glyphs()
	cells := layout(glyphs, width)
	end := len(glyphs)
	old, resized := s.shown, width != s.width
	s.shown, s.width = &f, width
	s.wrapped = end > 0 && cells[end].column == 0 && glyphs[end-1].text != "\n" && cells[end].row > 0

	var out string
	if old == nil {
		s.top = 0
		if cursor == end {
			return render(glyphs, cells, 0, start) + f.paint(render(glyphs, cells, start, end))
		}
	} else {
		// Most terminals wrap their text again when they are resized.
		oldGlyphs, _, oldCursor := old.glyphs()
		was := layout(oldGlyphs, width)[oldCursor]
		s.top = max(min(s.top, was.row), was.row-height+1)
		if !resized && old.prompt == f.prompt && old.colour == f.colour {
			// Typing at the end only echoes, as it does in bash.
			if oldCursor == len(oldGlyphs) && cursor == end && len(old.text) <= len(f.text) && slices.Equal(old.text, f.text[:len(old.text)]) &&
				(oldCursor == end || cells[oldCursor] == was) {
				return f.paint(render(glyphs, cells, oldCursor, end))
			}
			if to := cells[cursor]; slices.Equal(old.text, f.text) && s.top == 0 && cells[end].row < height {
				return move(was.row, to)
			}
		}
		out = move(was.row, cell{s.top, 0}) + eraseBelow
	}

	s.top = max(min(s.top, cells[cursor].row, cells[end].row-height+1), cells[cursor].row-height+1, 0)
	from := slices.IndexFunc(cells, func(c cell) bool { return c.row >= s.top })
	to, lastRow := end, cells[end].row
	if lastRow >= s.top+height {
		lastRow = s.top + height - 1
		if to = slices.IndexFunc(cells, func(c cell) bool { return c.row > lastRow }); glyphs[to-1].text == "\n" {
			to--
			if to > 0 && glyphs[to-1].text != "\n" && cells[to].row > cells[to-1].row {
				lastRow--
			}
		}
		// Without what follows, the last row cannot wrap.
		glyphs = append(glyphs[:to:to], glyph{})
	}
	start = min(max(start, from), to)
	out += render(glyphs, cells, from, start) + f.paint(render(glyphs, cells, start, to))
	if cursor != end {
		out += move(lastRow, cells[cursor])
	}
	return out
}

func move(fromRow int, to cell) string {
	out := "\r"
	if to.row < fromRow {
		out += "\x1b[" + strconv.Itoa(fromRow-to.row) + "A"
	} else if to.row > fromRow {
		out += strings.Repeat("\n", to.row-fromRow)
	}
	if to.column > 0 {
		out += "\x1b[" + strconv.Itoa(to.column) + "C"
	}
	return out
}

func (s *screen) leave() string {
	if s.shown = nil; s.wrapped {
		return ""
	}
	return "\n"
}

func (s *screen) forget() { s.shown = nil }

// teletype is the display for TERM=dumb, which has only a backspace.
type teletype struct {
	shown  []glyph
	cursor int
}

func (t *teletype) draw(f frame, _, _ int) string {
	glyphs, _, cursor := f.glyphs()
	for i, g := range glyphs {
		if g.text == "\n" {
			glyphs[i] = glyph{`\n`, 2}
		}
	}
	same := 0
	for same < min(len(glyphs), len(t.shown), t.cursor) && glyphs[same] == t.shown[same] {
		same++
	}
	room := func(glyphs []glyph) (total int) {
		for _, g := range glyphs {
			total += g.columns
		}
		return total
	}
	surplus := max(0, room(t.shown)-room(glyphs))
	out := strings.Repeat("\b", room(t.shown[same:t.cursor])) + join(glyphs[same:]) +
		strings.Repeat(" ", surplus) + strings.Repeat("\b", surplus+room(glyphs[cursor:]))
	t.shown, t.cursor = glyphs, cursor
	return out
}

func (t *teletype) leave() string {
	t.forget()
	return "\n"
}

func (t *teletype) forget() { *t = teletype{} }
