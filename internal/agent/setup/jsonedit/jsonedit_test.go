package jsonedit

import (
	"strings"
	"testing"
)

func TestSetKeepsTheLayoutAndDeleteUndoesIt(t *testing.T) {
	for _, c := range []struct{ name, before, after string }{
		{"empty", "{}\n", "{\n  \"k\": 1\n}\n"},
		{"tabs", "{\n\t\"a\": 1.50\n}\n", "{\n\t\"a\": 1.50,\n\t\"k\": 1\n}\n"},
		{"CRLF", "{\r\n    \"a\": 1\r\n}\r\n", "{\r\n    \"a\": 1,\r\n    \"k\": 1\r\n}\r\n"},
		{"comments", "// top\n{\n  \"a\": 1 // why\n  // more\n}\n", "// top\n{\n  \"a\": 1, // why\n  // more\n  \"k\": 1\n}\n"},
		{"trailing comma", "{\n  \"a\": 1,\n}\n", "{\n  \"a\": 1,\n  \"k\": 1,\n}\n"},
	} {
		d, err := Parse([]byte(c.before))
		if err != nil {
			t.Fatal(c.name, err)
		}
		if err := d.Set(1, "k"); err != nil || string(d.Bytes()) != c.after {
			t.Errorf("%s: set gave %q, %v; want %q", c.name, d.Bytes(), err, c.after)
		}
		d, _ = Parse(d.Bytes())
		if d.Delete("k"); string(d.Bytes()) != c.before {
			t.Errorf("%s: delete gave %q, want %q", c.name, d.Bytes(), c.before)
		}
	}
}

func TestPaths(t *testing.T) {
	d, err := Parse([]byte("\ufeff" + `{"dup": {"x": 1}, "dup": {"x": 2}, "none": null, "list": [1], "text": "a"} // end`))
	if err != nil {
		t.Fatal(err)
	}
	for _, err := range []error{d.Set("a&b", "none", "deep", "er"), d.Append(2, "list"), d.Append(3, "new", "list"), d.Set(4, "dup", "x")} {
		if err != nil {
			t.Fatal(err)
		}
	}
	var got struct {
		Dup  struct{ X int }
		None struct{ Deep struct{ Er string } }
		List []int
		New  struct{ List []int }
	}
	if !d.Get(&got) || got.Dup.X != 4 || got.None.Deep.Er != "a&b" || len(got.List) != 2 || got.New.List[0] != 3 {
		t.Errorf("got %+v from %s", got, d.Bytes())
	}
	if err := d.Set(1, "text", "x"); err == nil || err.Error() != `"text" is not an object` {
		t.Errorf("setting inside a string: %v", err)
	}
	if err := d.Append(1, "dup"); err == nil || err.Error() != `"dup" is not a list` {
		t.Errorf("appending to an object: %v", err)
	}
}

func TestBadFiles(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"a\": }":                    "line 2",
		"[]":                             "not hold a JSON object",
		strings.Repeat("[", 2<<20) + "]": "more than 100000",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
}
