package wire

import (
	"encoding/binary"
	"errors"
)

// Message lists its fields once, for both directions.
type Message interface{ Fields(*Codec) }

// Codec writes fields to a buffer, or reads them from one.
type Codec struct {
	data            []byte
	reading, broken bool
}

var errMalformed = errors.New("malformed message")

func encode(buffer []byte, m Message) []byte {
	c := Codec{data: buffer}
	m.Fields(&c)
	return c.data
}

func decode(data []byte, m Message) error {
	c := Codec{data: data, reading: true}
	m.Fields(&c)
	if c.broken || len(c.data) > 0 {
		return errMalformed
	}
	return nil
}

// Integer transfers one number.
func Integer[T ~int | ~uint8 | ~int64](c *Codec, value *T) {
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

// Bool transfers one flag.
func (c *Codec) Bool(value *bool) {
	n := 0
	if *value {
		n = 1
	}
	Integer(c, &n)
	*value = n != 0
}

// length transfers a count, which cannot exceed the bytes that are left.
func (c *Codec) length(n int) int {
	Integer(c, &n)
	if c.reading && (c.broken || n < 0 || n > len(c.data)) {
		c.data, c.broken = nil, true
		return 0
	}
	return n
}

// Strings transfers strings, which may hold any bytes.
func (c *Codec) Strings(values ...*string) {
	for _, value := range values {
		n := c.length(len(*value))
		if c.reading {
			*value, c.data = string(c.data[:n]), c.data[n:]
		} else {
			c.data = append(c.data, *value...)
		}
	}
}

// Lists transfers lists of strings.
func (c *Codec) Lists(lists ...*[]string) {
	for _, list := range lists {
		List(c, list, func(c *Codec, value *string) { c.Strings(value) })
	}
}

// List transfers a slice, using each for its elements.
func List[T any](c *Codec, list *[]T, each func(*Codec, *T)) {
	if n := c.length(len(*list)); c.reading && n > 0 {
		*list = make([]T, n)
	}
	for i := range *list {
		each(c, &(*list)[i])
	}
}
