package fsys

import (
	"errors"
	"path/filepath"
	"testing"
)

func TestReadStopsAtItsLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "made", "file")
	if err := ReplaceQuickly(path, []byte("text")); err != nil {
		t.Fatal(err)
	}
	if got, err := Read(path, 4); string(got) != "text" || err != nil {
		t.Errorf("at the limit: %q, %v", got, err)
	}
	if got, err := Read(path, 3); string(got) != "tex" || !errors.Is(err, ErrTooLarge) {
		t.Errorf("past the limit: %q, %v", got, err)
	}
	if _, err := Read(filepath.Dir(path), 4); !errors.Is(err, ErrNotRegular) {
		t.Errorf("a folder: %v", err)
	}
}

func TestOnlyAMarkChoosesTheEncoding(t *testing.T) {
	for content, want := range map[string]string{
		"": "", "a": "a", "\ufeffa": "a", "\xff\xfea\x00": "a", "\xfe\xff\x00a": "a",
		"a\x00b\x00": "a\x00b\x00", "caf\xe9": "caf\xe9", "\ufeffcaf\xe9": "caf\xe9",
	} {
		if got := DecodeText([]byte(content)); string(got) != want {
			t.Errorf("%q became %q, want %q", content, got, want)
		}
	}
}
