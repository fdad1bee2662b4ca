package arith

import (
	"errors"
	"fmt"
	"maps"
	"testing"
)

// memory gives every element of an array the same value.
type memory map[string]int64

func (m memory) Resolve(r Reference) (Reference, error) { return r, nil }
func (m memory) Load(r Reference) (int64, error)        { return m[r.Name], nil }
func (m memory) Store(r Reference, value int64) error   { m[r.Name] = value; return nil }

func FuzzAnyText(f *testing.F) {
	for _, text := range []string{
		"", "1+2*3", "x++ + --y", "x = y ? 2 : z", "a[x+1] <<= 65", "1/0", "-9223372036854775808/-1", "2**-1", "2**64",
		"64#@_", "65#1", "08", "0x", "1 ? 2", "((1)", "x y", "1++", "a[", "!~-+1", "1,2", "\xff",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		expression := Compile(text)
		first, second := memory{"x": 7, "y": -3}, memory{"x": 7, "y": -3}
		value, err := expression.Eval(first)
		if _, worded := errors.AsType[*Error](err); err != nil && !worded {
			t.Fatalf("%q: %v", text, err)
		}
		// The shell caches expressions, so evaluation must leave them as they were.
		if again, failure := expression.Eval(second); again != value || (failure == nil) != (err == nil) || !maps.Equal(first, second) {
			t.Errorf("%q gives %d, then %d", text, value, again)
		}
		if quick, ok := Decimal(text); ok && (err != nil || quick != value) {
			t.Errorf("%q is %d the quick way, and %d (%v) the long way", text, quick, value, err)
		}
	})
}

func FuzzAgreesWithGo(f *testing.F) {
	f.Add(int64(7), int64(-3), int64(2))
	f.Add(int64(-1<<63), int64(-1), int64(1<<63-1))
	f.Add(int64(0), int64(0), int64(64))
	f.Fuzz(func(t *testing.T, x, y, z int64) {
		want := map[string]int64{
			"x+y*z": x + y*z, "x-y-z": x - y - z, "x|y&z": x | y&z, "x^~y": x ^ ^y, "x**3": x * x * x,
			"x>>(y&63)": x >> (y & 63), "x<y?x:y": min(x, y), "x+=y,x*=z": (x + y) * z, "x++ + x": x + x + 1,
			fmt.Sprint(x): x, fmt.Sprintf("0x%x", uint64(y)): y, fmt.Sprintf("2#%b", uint64(z)): z,
		}
		if y != 0 {
			want["x/y"], want["x%y"] = x/y, x%y
		}
		for text, value := range want {
			if got, err := Compile(text).Eval(memory{"x": x, "y": y, "z": z}); got != value || err != nil {
				t.Errorf("%s with x=%d y=%d z=%d gives %d (%v), want %d", text, x, y, z, got, err, value)
			}
		}
	})
}
