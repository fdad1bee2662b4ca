//go:build unix

package decide

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/git"
	"gsh/internal/kernel/gate"
	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
)

const maxIndexSize = 256 << 20

// copiedStandIn returns the hidden file whose stand-in a change would pass off
// as the real thing, or "". The gate sees no reads, so it goes by two signs: a
// dotenv file is written by a process that has the stand-in open, or git's new
// index holds the stand-in's content.
func (d *Decider) copiedStandIn(c Change) string {
	standIns := d.Profile().StandIns
	name := filepath.Base(c.File.Path)
	switch {
	case len(standIns) == 0:
	case (c.Op == gate.Create || c.Op == gate.Truncate || c.Op == gate.Write) && looksLikeDotenv(name):
		open := c.By.OpenFiles()
		for _, standIn := range standIns {
			if slices.Contains(open, standIn.Path) {
				return standIn.Path
			}
		}
	case c.Op == gate.Rename && strings.HasPrefix(name, "index") && c.From.Path == c.File.Path+".lock" && !d.Preview:
		index, _ := fsys.ReadNoLinks(c.From.Path, maxIndexSize)
		for _, standIn := range standIns {
			// A file that was nothing but its secret leaves a blank, like any project's empty files.
			if content := []byte(standIn.Content); len(bytes.TrimSpace(content)) > 0 && git.Lists(index, content) {
				// An index that has it already must stay usable, if only to take it out.
				if old, _ := fsys.ReadNoLinks(c.File.Path, maxIndexSize); !git.Lists(old, content) {
					return standIn.Path
				}
			}
		}
	}
	return ""
}

// looksLikeDotenv leaves out templates, for which blank values are just right.
func looksLikeDotenv(name string) bool {
	parts := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(".-_~", r) })
	return slices.Contains(parts, "env") && !sensitive.IsTemplate(name)
}
