//go:build unix

package git

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// indexAfter returns a repository of four files, once git has run with each of
// the steps as its arguments, and its index.
func indexAfter(t testing.TB, format string, steps ...string) (Repo, []byte) {
	root := t.TempDir()
	script := "git init -q --object-format=" + format + "; mkdir src; touch a src/main.go src/main_test.go z; git add a src"
	for _, step := range steps {
		script += "; git " + step
	}
	command := exec.Command("/bin/sh", "-ec", script)
	command.Dir, command.Env = root, []string{"HOME=" + root, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	repo := Repo{Root: root, GitDir: filepath.Join(root, ".git")}
	data, err := os.ReadFile(filepath.Join(repo.GitDir, "index"))
	if err != nil {
		t.Fatal(err)
	}
	return repo, data
}

func FuzzIndex(f *testing.F) {
	for _, seed := range [][]string{
		{"sha1", "add z", "write-tree"},
		{"sha1", "add --intent-to-add z"}, // version 3
		{"sha1", "add z", "update-index --index-version 4"},
		{"sha256", "add z", "update-index --index-version 4"},
		{"sha1", "update-index --split-index", "add z"},
	} {
		repo, data := indexAfter(f, seed[0], seed[1:]...)
		if index, err := repo.Index(); err != nil || !slices.Equal(index.Names(), []string{"a", "src/main.go", "src/main_test.go", "z"}) {
			f.Fatalf("%q: read %v: %v", seed, index, err)
		}
		f.Add(data)
	}
	f.Add(growingNames(2000))
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, hashSize := range []int{sha1.Size, sha256.Size} {
			entries, err := decodeIndex(data, hashSize)
			if err != nil {
				continue
			}
			index, size := Index{root: root, entries: entries}, 0
			for _, name := range index.Names() {
				size += len(name)
				if filepath.IsLocal(name) && index.Tracks(name) && index.HasContentOf(name) {
					t.Errorf("found %q in an empty folder", name)
				}
			}
			if size > maxNameGrowth*len(data) {
				t.Errorf("%d bytes became %d bytes of names", len(data), size)
			}
		}
	})
}

// growingNames is a version 4 index in which each name is the last and one more byte.
func growingNames(count uint32) []byte {
	data := binary.BigEndian.AppendUint32([]byte("DIRC\x00\x00\x00\x04"), count)
	for added := strings.Repeat("a", 0xfff); count > 0; count, added = count-1, "a" {
		data = append(append(data, make([]byte, 40+sha1.Size)...), "\x0f\xff\x00"+added+"\x00"...)
	}
	return append(data, make([]byte, sha1.Size)...)
}

// What is read from a config file reads the same when it is written plainly,
// and a file is never an unsafe change to itself.
func FuzzConfig(f *testing.F) {
	for _, seed := range []string{
		"[core]\n\tbare = false\n\tpager = less ; why\n",
		"\ufeff[remote \"a\\\"b.c\"]\r\n\turl = \" x\\ty\" z \\\n more\r\n",
		"[Filter.Old] clean\n[include]path=~/x#y",
		"[a \"unclosed]\nk = \"\\q",
	} {
		f.Add(seed)
	}
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	f.Fuzz(func(t *testing.T, text string) {
		anywhere := func(string) bool { return true }
		settings, err := parseConfig(text)
		if unsafe := checkConfig(text, text, anywhere); (unsafe == nil) != (err == nil) {
			t.Fatalf("parsing: %v; checking: %v", err, unsafe)
		}
		var plain strings.Builder
		for _, e := range settings {
			fmt.Fprintf(&plain, "[%s \"%s\"]\n%s = \"%s\"\n", e.section, quoted(e.subsection), e.name, quoted(e.value))
		}
		if again, err := parseConfig(plain.String()); err != nil || !slices.Equal(again, settings) {
			t.Errorf("%q became %q: %v", settings, again, err)
		}
	})
}
