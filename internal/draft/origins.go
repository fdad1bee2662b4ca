package draft

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"gsh/internal/git"
)

// Origins tells content that is the user's, or a teammate's, from content that
// a command made up. It remembers what protected files have held, which only the
// user or a yes can have put there, and the commits that commands have made.
//
// It spans the user's workspaces, since a commit can travel through any clone.
// The zero value knows nothing.
type Origins struct{ dir string }

// OriginsIn returns the record in gsh's state folder.
func OriginsIn(state string) Origins { return Origins{filepath.Join(state, "origins")} }

// Each file has a short hash to a line, and its format's version in its name.
const (
	heldFile    = "held.1"
	commitsFile = "commits.1"
	hashLength  = 20
)

func (o Origins) add(file, hash string) error {
	if err := os.MkdirAll(o.dir, 0o700); err != nil {
		return err
	}
	list, err := os.OpenFile(filepath.Join(o.dir, file), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = list.WriteString(hash[:hashLength] + "\n")
	return errors.Join(err, list.Close())
}

func (o Origins) has(file, hash string) (bool, error) {
	list, err := os.ReadFile(filepath.Join(o.dir, file))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return bytes.Contains(list, []byte(hash[:hashLength]+"\n")), err
}

// NoteCommit records a commit that a command has made.
func (o Origins) NoteCommit(id string) error { return o.add(commitsFile, id) }

func pairOf(path, blob string) string {
	sum := sha256.Sum256([]byte(path + "\x00" + blob))
	return hex.EncodeToString(sum[:])
}

// NoteHeld records what a protected file holds. Losing that costs a question.
func (o Origins) NoteHeld(path string, content []byte) {
	for _, blob := range git.BlobIDs(content) {
		if known, _ := o.has(heldFile, pairOf(path, blob)); !known {
			_ = o.add(heldFile, pairOf(path, blob))
		}
	}
}

// Vouches reports whether a file in a repository has held one of the blobs, or
// was given it by a commit that no command made.
func (o Origins) Vouches(repo git.Repo, path string, blobs ...string) bool {
	held := func(blob string) bool {
		known, _ := o.has(heldFile, pairOf(path, blob))
		return known
	}
	byOthers := func(commit string) bool {
		own, err := o.has(commitsFile, commit)
		return !own && err == nil
	}
	committed := func(blob string) bool { return repo.Introduced(repo.Name(path), blob, byOthers) }
	return o.dir != "" && (slices.ContainsFunc(blobs, held) || slices.ContainsFunc(blobs, committed))
}
