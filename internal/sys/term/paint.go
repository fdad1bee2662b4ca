// Package term reads keys from a terminal, colours text for it, and hands it to
// a process group.
package term

import "os"

// Style is the parameter of an SGR escape sequence.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Painter colours text when it is true.
type Painter bool

// PainterFor returns the painter for output to file. It honours NO_COLOR.
func PainterFor(file *os.File) Painter {
	return Painter(os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && IsTerminal(file))
}

// Paint returns text in a style.
func (p Painter) Paint(style Style, text string) string {
	if !p || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// PaintEach paints rows one by one, in place.
func (p Painter) PaintEach(style Style, rows []string) []string {
	for i, row := range rows {
		rows[i] = p.Paint(style, row)
	}
	return rows
}
