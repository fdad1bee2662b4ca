package relay

import (
	"math/rand/v2"
	"strings"
	"testing"

	"gsh/internal/sensitive"
)

func valuesOf(texts ...string) (values []sensitive.Value) {
	for i, text := range texts {
		values = append(values, sensitive.Value{Name: string(rune('A' + i)), Text: text})
	}
	return values
}

type recorder struct {
	*masker
	out strings.Builder
}

func record(values []sensitive.Value) *recorder {
	return &recorder{masker: newMasker(newFinder(values))}
}

func (r *recorder) emit(text []byte) { r.out.Write(text) }

func (r *recorder) write(text string) { r.take(copy(r.room(), text), r.emit) }

func TestMaskingHoweverTheTextIsSplit(t *testing.T) {
	const key = "-----BEGIN KEY-----\nbWFkZS11cA==\n-----END KEY-----"
	for _, test := range []struct {
		name       string
		secrets    []string
		text, want string
	}{
		{"none known", nil, "a\x00\xff", "a\x00\xff"},
		{"twice in a row", []string{"made-up-1"}, "made-up-1made-up-1\n", "[secret:A][secret:A]\n"},
		{"a near miss", []string{"made-up-1"}, "made-up-2 made-up-", "made-up-2 made-up-"},
		{"after a false start", []string{"made-up-1"}, "made-made-up-1", "made-[secret:A]"},
		{"one starts another", []string{"made-up-1", "made-up-12"}, "made-up-12 made-up-1", "[secret:B] [secret:A]"},
		{"one holds another", []string{"made-up-1", "db://u:made-up-1@h"}, "db://u:made-up-1@h db://u:made-up-1@x", "[secret:B] db://u:[secret:A]@x"},
		{"overlapping", []string{"aaaa-1111", "1111-bbbb"}, "aaaa-1111-bbbb", "[secret:A][secret:B]"},
		{"several lines", []string{key}, "k=" + key + "\n", "k=[secret:A]\n"},
		{"in binary data", []string{"made-up-1"}, "\x00\xffmade-up-1\x00", "\x00\xff[secret:A]\x00"},
		{"short values and words", []string{"abc123", "postgres", "development", "         "}, "abc123 postgres development          ", "abc123 postgres development          "},
		{"a long word", []string{"correcthorsebattery"}, "correcthorsebattery", "[secret:A]"},
		{"the first name wins", []string{"made-up-1", "made-up-1"}, "made-up-1", "[secret:A]"},
	} {
		for size := 1; size <= len(test.text); size++ {
			r := record(valuesOf(test.secrets...))
			for at := 0; at < len(test.text); at += size {
				r.write(test.text[at:min(at+size, len(test.text))])
			}
			if r.release(r.emit); r.out.String() != test.want {
				t.Errorf("%s, %d bytes at a time: got %q, want %q", test.name, size, r.out.String(), test.want)
			}
		}
	}
}

func TestOnlyTheStartOfASecretIsHeld(t *testing.T) {
	r := record(valuesOf("made-up-1"))
	if r.write("Name? "); r.held() != 0 {
		t.Errorf("%d bytes of a prompt are held", r.held())
	}
	if r.write("a mad"); r.out.String() != "Name? a " {
		t.Errorf("got %q", r.out.String())
	}
	r.release(r.emit)
	if r.write("e-up-1!"); r.out.String() != "Name? a mad[secret:A]!" {
		t.Errorf("after a release: got %q", r.out.String())
	}
}

// maskSlowly is the definition: at each place the longest secret, unless earlier ones cover it.
func maskSlowly(values []sensitive.Value, text string) string {
	var out strings.Builder
	done := 0
	for at := range len(text) {
		var longest sensitive.Value
		for _, value := range values {
			if len(value.Text) > len(longest.Text) && strings.HasPrefix(text[at:], value.Text) {
				longest = value
			}
		}
		if end := at + len(longest.Text); longest.Text != "" && end > done {
			out.WriteString("[secret:" + longest.Name + "]")
			done = end
		} else if at >= done {
			out.WriteByte(text[at])
		}
	}
	return out.String()
}

func TestMaskingAgreesWithItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	digits := func(n int) string {
		text := make([]byte, n)
		for i := range text {
			text[i] = '0' + byte(random.IntN(2))
		}
		return string(text)
	}
	for range 500 {
		shortest := shortestSecret + random.IntN(2)*random.IntN(40)
		values := valuesOf(digits(shortest), digits(shortest+random.IntN(4)), digits(shortest+random.IntN(30)))
		var text string
		for range 12 {
			value := values[random.IntN(len(values))].Text
			text += digits(random.IntN(20)) + value[:len(value)-random.IntN(2)*random.IntN(len(value))]
		}
		r := record(values)
		for rest := text; rest != ""; {
			n := min(len(rest), 1+random.IntN(60))
			r.write(rest[:n])
			rest = rest[n:]
		}
		if r.release(r.emit); r.out.String() != maskSlowly(values, text) {
			t.Fatalf("%v in %s:\n got %s\nwant %s", values, text, r.out.String(), maskSlowly(values, text))
		}
	}
}
