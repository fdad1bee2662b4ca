//go:build unix

package review

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"gsh/internal/git"
	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/internal/undo"
	"gsh/sandbox"
)

// maxCompared is the largest file that a patch holds.
const maxCompared = 16 << 20

// The ways in which a file can change.
const (
	Added    = "added"
	Modified = "modified"
	Deleted  = "deleted"
	Renamed  = "renamed"
)

// File is the net change to one file.
type File struct {
	// Path is relative to the workspace, and From is where it was before a rename.
	Path   string `json:"path"`
	From   string `json:"from,omitempty"`
	Change string `json:"change"`
	// Added and Removed count lines.
	Added   int  `json:"added"`
	Removed int  `json:"removed"`
	Binary  bool `json:"binary,omitempty"`
	// Omitted says why its content is not shown.
	Omitted string `json:"omitted,omitempty"`
	// EditedSince is set when the change shown includes later edits by someone else.
	EditedSince bool `json:"edited_since,omitempty"`
	// Patch is in git's format.
	Patch string `json:"patch,omitempty"`
}

// Compare describes each change, with its patch if that is wanted.
func (w *Workspace) Compare(changes []undo.FileChange, withPatch bool, visit func(File)) {
	c := comparison{Workspace: w, profile: w.Setting().Profile, withPatch: withPatch}
	for _, change := range changes {
		// git has no patch that turns a file into a link.
		if change.Old.Path != "" && change.New.Path != "" && change.Old.GitMode()[:2] != change.New.GitMode()[:2] {
			visit(c.describe(undo.FileChange{Old: change.Old}))
			change.Old = undo.Side{}
		}
		visit(c.describe(change))
	}
}

type comparison struct {
	*Workspace
	profile   func() *sandbox.Profile
	withPatch bool
}

// isSecret goes by the name too, since the sandbox only hides what is there now.
func (c comparison) isSecret(path string) bool {
	name := filepath.Base(path)
	return path != "" && (sensitive.IsEnvFile(name) || sensitive.IsKeyFile(name) || c.profile().Access(path) == sandbox.Hidden ||
		fsys.WithinAny(path, c.Config.Sandbox.Hide))
}

func (c comparison) describe(change undo.FileChange) File {
	file := File{Path: c.Name(change.Path()), Change: Modified, EditedSince: change.EditedSince}
	switch {
	case change.Old.Path == "":
		file.Change = Added
	case change.New.Path == "":
		file.Change = Deleted
	case change.Old.Path != change.New.Path:
		file.Change, file.From = Renamed, c.Name(change.Old.Path)
	}
	var texts [2][]byte
	switch {
	case change.SameContent():
	case c.isSecret(change.Old.Path) || c.isSecret(change.New.Path):
		file.Omitted = "it holds secrets"
	case max(change.Old.Size(), change.New.Size()) > maxCompared:
		file.Omitted = fmt.Sprintf("it is over %d MB", maxCompared>>20)
	default:
		for i, side := range [...]undo.Side{change.Old, change.New} {
			var err error
			if texts[i], err = side.Content(); err != nil {
				file.Omitted = fsys.Cause(err).Error()
			}
		}
	}
	if file.Omitted != "" {
		return file
	}
	var hunks string
	if file.Binary = bytes.IndexByte(texts[0], 0) >= 0 || bytes.IndexByte(texts[1], 0) >= 0; !file.Binary {
		if parts := strings.SplitN(string(diff.Diff("a", texts[0], "b", texts[1])), "\n", 4); len(parts) == 4 { // after three lines of names
			hunks = parts[3]
		}
		file.Added, file.Removed = strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-")
	}
	if c.withPatch && filepath.IsAbs(file.Path) {
		file.Omitted = "it is in another worktree"
	} else if c.withPatch {
		file.Patch = c.patch(file, change, texts, hunks)
	}
	return file
}

func (c comparison) patch(file File, change undo.FileChange, texts [2][]byte, hunks string) string {
	var out strings.Builder
	from, to := quoted("a/"+cmp.Or(file.From, file.Path)), quoted("b/"+file.Path)
	fmt.Fprintf(&out, "diff --git %s %s\n", from, to)
	switch was, now := change.Old.GitMode(), change.New.GitMode(); {
	case file.Change == Added:
		from = "/dev/null"
		fmt.Fprintf(&out, "new file mode %s\n", now)
	case file.Change == Deleted:
		to = "/dev/null"
		fmt.Fprintf(&out, "deleted file mode %s\n", was)
	case was != now:
		fmt.Fprintf(&out, "old mode %s\nnew mode %s\n", was, now)
	}
	if file.Change == Renamed {
		fmt.Fprintf(&out, "rename from %s\nrename to %s\n", quoted(file.From), quoted(file.Path))
	}
	switch {
	case file.Binary:
		fmt.Fprintf(&out, "index %x..%x\nGIT binary patch\n", c.blobID(change.Old, texts[0]), c.blobID(change.New, texts[1]))
		writeLiteral(&out, texts[1])
		writeLiteral(&out, texts[0])
	case hunks != "":
		if file.Change != Added && file.Change != Deleted && change.New.GitMode() == "120000" {
			fmt.Fprintf(&out, "index %x..%x 120000\n", c.blobID(change.Old, texts[0]), c.blobID(change.New, texts[1]))
		}
		// A tab ends a name that has spaces in it.
		label := func(name string) string { return name + strings.Repeat("\t", min(strings.Count(name, " "), 1)) }
		fmt.Fprintf(&out, "--- %s\n+++ %s\n%s", label(from), label(to), hunks)
	}
	return out.String()
}

// blobID is what git apply checks a binary file against.
func (c comparison) blobID(side undo.Side, content []byte) []byte {
	hash := sha1.New()
	if slices.Contains(git.ReadConfig(filepath.Join(c.Site.Workspace.CommonDir, "config")).Values("extensions", "objectformat"), "sha256") {
		hash = sha256.New()
	}
	if side.Path == "" {
		return make([]byte, hash.Size())
	}
	fmt.Fprintf(hash, "blob %d\x00%s", len(content), content)
	return hash.Sum(nil)
}

// writeLiteral writes content in git's own base 85, whose lines start with a letter for their length.
func writeLiteral(out *strings.Builder, content []byte) {
	const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	_, _ = packer.Write(content) // a buffer takes everything
	_ = packer.Close()
	fmt.Fprintf(out, "literal %d\n", len(content))
	for line := range slices.Chunk(packed.Bytes(), 52) {
		out.WriteByte(digits[9+len(line)])
		for group := range slices.Chunk(line, 4) {
			var padded [4]byte
			var text [5]byte
			copy(padded[:], group)
			for i, number := 4, binary.BigEndian.Uint32(padded[:]); i >= 0; i, number = i-1, number/85 {
				text[i] = digits[number%85]
			}
			out.Write(text[:])
		}
		out.WriteByte('\n')
	}
	out.WriteByte('\n')
}

// quoted writes a name as git does.
func quoted(name string) string {
	var out strings.Builder
	for _, b := range []byte(name) {
		if b == '"' || b == '\\' {
			out.WriteString(`\` + string(b))
		} else if b < ' ' || b > '~' {
			fmt.Fprintf(&out, `\%03o`, b)
		} else {
			out.WriteByte(b)
		}
	}
	if out.Len() == len(name) {
		return name
	}
	return `"` + out.String() + `"`
}
