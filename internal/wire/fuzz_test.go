package wire

import (
	"bytes"
	"reflect"
	"testing"

	"gsh/internal/wire/codec"
)

// Whatever bytes the confined side sends are an error, or a request that
// survives another trip.
func FuzzRequest(f *testing.F) {
	for _, seed := range []Request{
		{},
		{Kind: Command, Traits: Startup | ToCaller, Path: "/bin/ls", Dir: "/w", As: "bfs", Args: []string{"ls", ""}, Env: []string{"A=\xff"}},
		{Kind: Run, Status: -7, Text: "a\x00b", Descriptors: []int{0, 63, -1}},
	} {
		whole := codec.Append(nil, &seed)
		f.Add(whole)
		f.Add(whole[:len(whole)/2])
		f.Add(append(whole, 0))
	}
	f.Add(bytes.ReplaceAll(codec.Append(nil, &Request{Text: "x"}), []byte("\x00\x00\x00\x01"), []byte("\xff\xff\xff\xff")))
	f.Fuzz(func(t *testing.T, data []byte) {
		var got, again Request
		err := codec.Decode(data, &got)
		if longest := max(len(got.Args), len(got.Env), len(got.Descriptors)); longest > len(data) {
			t.Fatalf("%d bytes made a list of %d", len(data), longest)
		}
		if err != nil {
			return
		}
		if err := codec.Decode(codec.Append(nil, &got), &again); err != nil || !reflect.DeepEqual(got, again) {
			t.Errorf("%+v became %+v: %v", got, again, err)
		}
	})
}
