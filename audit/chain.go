package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"strconv"
)

// digest is the first half of a SHA-256 sum.
type digest [16]byte

func sum(text []byte) digest {
	full := sha256.Sum256(text)
	return digest(full[:len(digest{})])
}

// link is a record's place in the chain. It closes the line, so the last
// record's can be read from a file's last bytes, however long the line is.
type link struct {
	seq        int64
	prev, hash digest
}

const (
	seqKey  = `,"seq":`
	prevKey = `,"prev":"`
	hashKey = `,"hash":"`
	lineEnd = "\"}\n"
	// The hash covers its line up to the last hashSize bytes.
	hashSize    = len(hashKey) + 2*len(digest{}) + len(lineEnd)
	maxLinkSize = len(seqKey) + 19 + len(prevKey) + 2*len(digest{}) + 1 + hashSize
)

// seal closes the record that starts at b[start] as the successor of last.
func seal(b []byte, start int, last link) ([]byte, link) {
	next := link{seq: last.seq + 1, prev: last.hash}
	b = strconv.AppendInt(append(b, seqKey...), next.seq, 10)
	b = append(hex.AppendEncode(append(b, prevKey...), next.prev[:]), '"')
	next.hash = sum(b[start:])
	return append(hex.AppendEncode(append(b, hashKey...), next.hash[:]), lineEnd...), next
}

// parseLink reads the link at the end of text, newline included.
func parseLink(text []byte) (l link, ok bool) {
	i := bytes.LastIndex(text, []byte(seqKey))
	if i < 0 {
		return link{}, false
	}
	seq, rest, _ := bytes.Cut(text[i+len(seqKey):], []byte(prevKey))
	prev, rest, _ := bytes.Cut(rest, []byte(`"`+hashKey))
	hash, closed := bytes.CutSuffix(rest, []byte(lineEnd))
	number, err := strconv.ParseInt(string(seq), 10, 64)
	if err != nil || !closed || !l.prev.parse(prev) || !l.hash.parse(hash) {
		return link{}, false
	}
	l.seq = number
	return l, true
}

func (d *digest) parse(text []byte) bool {
	if len(text) != 2*len(d) {
		return false
	}
	_, err := hex.Decode(d[:], text)
	return err == nil
}

// linkBefore returns the link of the record that ends at offset, or the zero link.
func linkBefore(file io.ReaderAt, offset int64) link {
	tail := make([]byte, min(offset, int64(maxLinkSize)))
	if _, err := file.ReadAt(tail, offset-int64(len(tail))); err != nil {
		return link{}
	}
	found, _ := parseLink(tail)
	return found
}
