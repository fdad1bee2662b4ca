// Package draft holds changes to protected files until they may be made.
//
// A program that writes such a file is given a copy in memory, and carries on.
// What it leaves there is a [Change]. The supervisor makes the change at once if
// the decider allows it, and otherwise a person's yes does.
package draft

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"gsh/internal/git"
)

// MaxSize is the size of the largest file that can be drafted.
const MaxSize = 1 << 20

// Kind says what is at a path.
type Kind string

// The kinds.
const (
	Absent Kind = ""
	File   Kind = "file"
	Folder Kind = "folder"
)

// State is what a path holds.
type State struct {
	Kind    Kind        `json:"kind,omitempty"`
	Content []byte      `json:"content,omitempty"`
	Mode    fs.FileMode `json:"mode,omitempty"`
}

// Equal reports whether nothing differs.
func (s State) Equal(other State) bool { return s.holdsSame(other) && s.Mode == other.Mode }

func (s State) holdsSame(other State) bool {
	return s.Kind == other.Kind && bytes.Equal(s.Content, other.Content)
}

// Change takes a real path from one state to another. It is stored in requests.
type Change struct {
	Path string `json:"path"`
	From State  `json:"from"`
	To   State  `json:"to"`
	// Settings stand in for the states when Path is a git config file, whose
	// other settings go on changing while a request waits.
	Settings []git.Setting `json:"settings,omitempty"`
}

// IsIdle reports whether the change makes no difference to what is run or obeyed.
func (c Change) IsIdle() bool {
	const runs, anyoneWrites = 0o100, 0o002
	return len(c.Settings) == 0 && c.From.holdsSame(c.To) && (c.From.Mode^c.To.Mode)&runs == 0 && c.To.Mode&^c.From.Mode&anyoneWrites == 0
}

// Verb says what the change does, as in "removing".
func (c Change) Verb() string {
	switch {
	case len(c.Settings) > 0:
	case c.From.Kind == Absent:
		return "creating"
	case c.To.Kind == Absent:
		return "removing"
	}
	return "changing"
}

// Lines shows all that the change does, as the body of a patch would. The text is not escaped.
func (c Change) Lines() (lines []string) {
	for _, setting := range c.Settings {
		lines = append(lines, "+"+setting.Key+" = "+setting.Value)
	}
	if c.To.Kind == File && c.To.Mode != c.From.Mode && (c.From.Kind == File || c.To.Mode&0o113 != 0) {
		lines = append(lines, fmt.Sprintf("mode %o", uint32(c.To.Mode)))
	}
	if !utf8.Valid(c.To.Content) || bytes.IndexByte(c.To.Content, 0) >= 0 {
		return append(lines, fmt.Sprintf("%d bytes that are not text", len(c.To.Content)))
	}
	_, hunks, found := strings.Cut(string(diff.Diff("a", c.From.Content, "b", c.To.Content)), "\n+++ b\n")
	if !found {
		return lines
	}
	return append(lines, strings.Split(strings.TrimSuffix(hunks, "\n"), "\n")...)
}

// Digest is equal for lists that make the same changes.
func Digest(changes []Change) string {
	text, _ := json.Marshal(changes) // its types cannot fail
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}
