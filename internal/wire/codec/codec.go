// Package codec encodes what one gsh process tells another: requests to the
// supervisor and the keeper, and the state of a job or of a shell that moves.
// It is written by hand because every command waits for it.
//
// A number is a varint. A string or a list follows its length, which is four
// bytes, big-endian: the keepers of earlier releases read strings that way.
package codec

import (
	"encoding/binary"
	"errors"
)

// Message lists its fields once, for both directions.
type Message interface{ Fields(*Codec) }

// Codec writes fields to a buffer, or reads them from one. The zero Codec writes.
type Codec struct {
	data            []byte
	reading, broken bool
}

// ErrMalformed means that the bytes are not those of the expected message.
var ErrMalformed = errors.New("malformed message")

// Append adds the encoding of m to buffer.
func Append(buffer []byte, m Message) []byte {
	c := Codec{data: buffer}
	m.Fields(&c)
	return c.data
}

// Decode fills m from data, which must hold nothing else.
func Decode(data []byte, m Message) error {
	c := Reader(data)
	m.Fields(c)
	if c.broken || len(c.data) > 0 {
		return ErrMalformed
	}
	return nil
}

// Reader serves a caller that acts on some fields before it reads the next.
func Reader(data []byte) *Codec { return &Codec{data: data, reading: true} }

// Reading reports whether the fields are being filled in.
func (c *Codec) Reading() bool { return c.reading }

// Bytes returns what has been written, or what is left to read.
func (c *Codec) Bytes() []byte { return c.data }

// Integer transfers one number.
func Integer[T ~int | ~int64 | ~uint8 | ~uint16 | ~uint64](c *Codec, value *T) {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, int64(*value))
		return
	}
	n, size := binary.Varint(c.data)
	if size <= 0 {
		c.data, c.broken = nil, true
		return
	}
	*value, c.data = T(n), c.data[size:]
}

// Byte transfers one byte as it is.
func Byte[T ~uint8](c *Codec, value *T) {
	switch {
	case !c.reading:
		c.data = append(c.data, byte(*value))
	case len(c.data) == 0:
		c.broken = true
	default:
		*value, c.data = T(c.data[0]), c.data[1:]
	}
}

// Ints transfers numbers.
func (c *Codec) Ints(values ...*int) {
	for _, value := range values {
		Integer(c, value)
	}
}

// Bools transfers flags.
func (c *Codec) Bools(values ...*bool) {
	for _, value := range values {
		n := 0
		if *value {
			n = 1
		}
		if Integer(c, &n); c.reading {
			*value = n != 0
		}
	}
}

// length transfers a count, which cannot exceed the bytes that are left.
func (c *Codec) length(n int) int {
	const size = 4
	if !c.reading {
		c.data = binary.BigEndian.AppendUint32(c.data, uint32(n))
		return n
	}
	if len(c.data) < size || int64(binary.BigEndian.Uint32(c.data)) > int64(len(c.data)-size) {
		c.data, c.broken = nil, true
		return 0
	}
	n, c.data = int(binary.BigEndian.Uint32(c.data)), c.data[size:]
	return n
}

// String transfers a string, which may hold any bytes.
func String[T ~string](c *Codec, value *T) {
	if n := c.length(len(*value)); c.reading {
		*value, c.data = T(c.data[:n]), c.data[n:]
	} else {
		c.data = append(c.data, *value...)
	}
}

// Strings transfers several.
func (c *Codec) Strings(values ...*string) {
	for _, value := range values {
		String(c, value)
	}
}

// Lists transfers lists of strings.
func (c *Codec) Lists(lists ...*[]string) {
	for _, list := range lists {
		List(c, list, String)
	}
}

// List transfers a slice, using each for its elements. An empty one arrives as nil.
func List[T any](c *Codec, list *[]T, each func(*Codec, *T)) {
	if n := c.length(len(*list)); c.reading {
		*list = append([]T(nil), make([]T, n)...)
	}
	for i := range *list {
		each(c, &(*list)[i])
	}
}

// Map writes the entries of m, or reads entries and passes them to store.
func Map[K comparable, V any](c *Codec, m map[K]V, key func(*Codec, *K), value func(*Codec, *V), store func(K, V)) {
	n := c.length(len(m))
	if !c.reading {
		for k, v := range m {
			key(c, &k)
			value(c, &v)
		}
		return
	}
	for range n {
		var k K
		var v V
		key(c, &k)
		if value(c, &v); !c.broken {
			store(k, v)
		}
	}
}
