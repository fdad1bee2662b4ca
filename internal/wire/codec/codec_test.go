package codec

import (
	"math"
	"reflect"
	"testing"
)

type sample struct {
	limit uint64
	on    bool
	words []string
	names map[int]string
}

func (s *sample) Fields(c *Codec) {
	Integer(c, &s.limit)
	c.Bools(&s.on)
	c.Lists(&s.words)
	Map(c, s.names, Integer, String, func(number int, name string) { s.names[number] = name })
}

func TestFieldsReplaceWhatTheReaderHeld(t *testing.T) {
	for _, sent := range []sample{
		{names: map[int]string{}},
		{math.MaxUint64, true, []string{"", "\x00\xff"}, map[int]string{-1: "a", 2: ""}},
	} {
		whole := Append(nil, &sent)
		got := sample{7, !sent.on, []string{"x", "y", "z"}, map[int]string{}}
		if err := Decode(whole, &got); err != nil || !reflect.DeepEqual(got, sent) {
			t.Errorf("sent %+v, got %+v, error %v", sent, got, err)
		}
		for size := range whole {
			if Decode(whole[:size], &got) == nil {
				t.Errorf("accepted the first %d of %d bytes", size, len(whole))
			}
		}
		if Decode(append(whole, 0), &got) == nil {
			t.Error("accepted a byte too many")
		}
	}
}
