package relay

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"gsh/internal/sensitive"
	"gsh/internal/sys/safetext"
)

// The lengths of the values that are masked. Shorter ones turn up in ordinary
// text, as do words such as "postgres" and "development".
const (
	shortestSecret = 8
	shortestWord   = 12
	longestSecret  = 16 << 10
)

const (
	gramSize  = 4
	maxStride = 31
	hashBits  = 16
)

type secret struct{ text, label []byte }

// gram is four bytes of a secret, at an offset.
type gram struct {
	bytes  uint32
	offset int
	secret *secret
}

// match is a secret's place in a text.
type match struct {
	start, end int
	label      []byte
}

// finder searches for many values at once. It looks at only four bytes in each
// stride, which is chosen so that every occurrence covers one such place.
type finder struct {
	secrets []secret
	longest int
	stride  int
	// grams holds each secret's first stride grams, sorted, and hashes marks their hashes.
	grams  []gram
	hashes [1 << hashBits]byte
	// opens marks the bytes that a secret starts with.
	opens [256]bool
}

// newFinder returns nil when there is nothing to find. Of equal values, the first gives the name.
func newFinder(values []sensitive.Value) *finder {
	values = slices.DeleteFunc(slices.Clone(values), func(value sensitive.Value) bool { return !isDistinctive(value.Text) })
	if len(values) == 0 {
		return nil
	}
	slices.SortStableFunc(values, func(a, b sensitive.Value) int { return strings.Compare(a.Text, b.Text) })
	f := &finder{stride: maxStride}
	for _, value := range slices.CompactFunc(values, func(a, b sensitive.Value) bool { return a.Text == b.Text }) {
		f.secrets = append(f.secrets, secret{[]byte(value.Text), []byte("[secret:" + safetext.Line(value.Name) + "]")})
		f.longest, f.stride = max(f.longest, len(value.Text)), min(f.stride, len(value.Text)-gramSize+1)
		f.opens[value.Text[0]] = true
	}
	for i := range f.secrets {
		for offset := range f.stride {
			four := binary.LittleEndian.Uint32(f.secrets[i].text[offset:])
			f.grams = append(f.grams, gram{four, offset, &f.secrets[i]})
			f.hashes[hash(four)] = 1
		}
	}
	slices.SortFunc(f.grams, func(a, b gram) int { return cmp.Compare(a.bytes, b.bytes) })
	return f
}

func isDistinctive(text string) bool {
	isWord := strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz") == ""
	if isWord && len(text) < shortestWord {
		return false
	}
	return len(strings.TrimSpace(text)) >= shortestSecret && len(text) <= longestSecret
}

func hash(four uint32) uint32 { return four * 0x9e3779b1 >> (32 - hashBits) }

// find appends every occurrence, in order, and of two at one place the longer first.
func (f *finder) find(found []match, text []byte) []match {
	for at := f.candidate(text, 0); at >= 0; at = f.candidate(text, at+f.stride) {
		four := binary.LittleEndian.Uint32(text[at:])
		i, _ := slices.BinarySearchFunc(f.grams, four, func(g gram, four uint32) int { return cmp.Compare(g.bytes, four) })
		for ; i < len(f.grams) && f.grams[i].bytes == four; i++ {
			g := f.grams[i]
			if start := at - g.offset; start >= 0 && bytes.HasPrefix(text[start:], g.secret.text) {
				found = append(found, match{start, start + len(g.secret.text), g.secret.label})
			}
		}
	}
	slices.SortFunc(found, func(a, b match) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	return found
}

// candidate returns the next place that may hold a gram, or -1. Nearly all the relay's time is spent here.
func (f *finder) candidate(text []byte, from int) int {
	// Four places in a window of fixed size need no bounds checks and one branch.
	const windowSize = 3*maxStride + gramSize
	stride := f.stride & maxStride
	for at := from; at+gramSize <= len(text); at += stride {
		for ; at+windowSize <= len(text); at += 4 * stride {
			window := text[at : at+windowSize]
			if f.mark(window, 0)|f.mark(window, stride)|f.mark(window, 2*stride)|f.mark(window, 3*stride) != 0 {
				break
			}
		}
		if at+gramSize <= len(text) && f.mark(text, at) != 0 {
			return at
		}
	}
	return -1
}

func (f *finder) mark(text []byte, at int) byte {
	return f.hashes[hash(binary.LittleEndian.Uint32(text[at:at+gramSize]))]
}

// unfinished returns where the longest end of text starts that more text could make a secret.
func (f *finder) unfinished(text []byte) int {
	for at := max(0, len(text)-f.longest+1); at < len(text); at++ {
		end := text[at:]
		if f.opens[end[0]] && slices.ContainsFunc(f.secrets, func(s secret) bool { return len(s.text) > len(end) && bytes.HasPrefix(s.text, end) }) {
			return at
		}
	}
	return len(text)
}
