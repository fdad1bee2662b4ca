package git

import (
	"bytes"
	"compress/flate"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// blobID returns the bytes of content's id, in the hash of that size.
func blobID(content []byte, hashSize int) string {
	sum := newBlobHash(int64(len(content)), hashSize)
	sum.Write(content)
	return string(sum.Sum(nil))
}

// newBlobHash returns a hash that lacks only the blob's content.
func newBlobHash(length int64, hashSize int) hash.Hash {
	sum := sha1.New()
	if hashSize == sha256.Size {
		sum = sha256.New()
	}
	sum.Write([]byte("blob " + strconv.FormatInt(length, 10) + "\x00"))
	return sum
}

// BlobIDs returns the ids that git may have for a file's content: in either of
// its hashes, and without the carriage returns that a checkout can add.
func BlobIDs(content []byte) (ids []string) {
	for _, text := range slices.CompactFunc([][]byte{content, withoutReturns(content)}, bytes.Equal) {
		ids = append(ids, fmt.Sprintf("%x", blobID(text, sha1.Size)), fmt.Sprintf("%x", blobID(text, sha256.Size)))
	}
	return ids
}

func withoutReturns(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }

// Lists reports whether the bytes of an index file name a blob with that content.
func Lists(index, content []byte) bool {
	return bytes.Contains(index, []byte(blobID(content, sha1.Size))) || bytes.Contains(index, []byte(blobID(content, sha256.Size)))
}

// Stores reports whether the repository has an object.
func (r Repo) Stores(id string) bool {
	_, err := r.git("cat-file", "-e", id)
	return err == nil
}

// Introduced reports whether a commit that passes a test gave a file a blob.
// It looks at the newest few that did, in every branch, reflog and fetch.
func (r Repo) Introduced(name, blob string, test func(commit string) bool) bool {
	// git walks the history until it has found as many as were asked for.
	for _, most := range [...]int{1, 2, 4, 32} {
		out, err := r.git("--no-replace-objects", "-c", "log.follow=false", "log", "--max-count="+strconv.Itoa(most), "--format=%H",
			"--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-color", "--no-abbrev", "--full-history",
			"--root", "--raw", "-c", "--find-object="+blob, "--all", "--reflog", "--ignore-missing", "FETCH_HEAD", "MERGE_HEAD", "--", ":(literal)"+name)
		commit, found := "", 0
		for line := range strings.Lines(out) {
			// A change reads ":MODE MODE OLD NEW STATUS\tNAME", with more of each in a merge.
			change, _, _ := strings.Cut(line, "\t")
			switch fields := strings.Fields(change); {
			case len(fields) == 1:
				commit, found = fields[0], found+1
			case len(fields) > 4 && fields[len(fields)-2] == blob && test(commit):
				return true
			}
		}
		if err != nil || found < most {
			break
		}
	}
	return false
}

// BlobAt returns the id of a regular file in a revision, and whether anything has that name there.
func (r Repo) BlobAt(revision, name string) (id string, present bool) {
	out, err := r.git("ls-tree", "--end-of-options", revision+"^{tree}", ":(literal)"+name)
	if fields := strings.Fields(out); len(fields) > 2 && strings.HasPrefix(fields[0], "100") {
		return fields[2], true
	}
	return "", out != "" || err != nil
}

// LooseObject returns the id of the object that is stored at a path, or "".
func LooseObject(path string) string {
	dir, rest := filepath.Split(path)
	if start := filepath.Base(dir); len(start) == 2 && isObject(start+rest) {
		return start + rest
	}
	return ""
}

var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

// IsCommit reports whether the start of a loose object's file is that of a commit.
func IsCommit(start []byte) bool {
	const zlibHeader, want = 2, "commit "
	inflater := inflaters.Get().(interface {
		io.Reader
		flate.Resetter
	})
	defer inflaters.Put(inflater)
	var kind [len(want)]byte
	if len(start) > zlibHeader && inflater.Reset(bytes.NewReader(start[zlibHeader:]), nil) == nil {
		_, _ = io.ReadFull(inflater, kind[:]) // the stream is cut short
	}
	return string(kind[:]) == want
}
