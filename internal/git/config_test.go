//go:build unix

package git

import (
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const base = "[core]\n\tbare = false\n\tpager = less\n\tpager = more\n"

func nowhere(string) bool { return false }

func TestHarmlessSettingsPass(t *testing.T) {
	for _, added := range []string{
		"[user]\n\tname = A Tester\n\temail = a@example.com",
		"[remote \"origin\"]\n\turl = git@example.com:a/b.git\n\tfetch = +refs/heads/*:refs/remotes/origin/*",
		"[remote \"six\"]\n\turl = ssh://[::1]/a\n\tpushurl = ../other.git",
		"[branch \"fix/a.b\"]\n\tremote = origin\n\tmerge = refs/heads/fix\n\tdescription = a fix",
		"[submodule \"lib\"]\n\tpath = lib\n\turl = https://example.com/lib\n\tactive\n\tupdate = rebase",
		"[pull]\n\trebase = true\n[core]\n\tautocrlf = input\n\tfsmonitor = false",
		"[alias]\n\tst = status -sb",
		"[status]\n\tshowUntrackedFiles = all\n[color \"grep\"]\n\tfilename = blue",
		"[diff]\n\tdirstat = lines\n[merge]\n\tdirectoryRenames = conflict",
		"[remote \"o\"]\n\tpush = HEAD\n\tpush = HEAD:refs/for/main\n\tmirror = false\n\tfetch = +refs/pull/*:refs/pull/*",
		"[push]\n\tdefault = current\n\tautoSetupRemote = true\n[gc]\n\treflogExpire = never\n[core]\n\tsharedRepository = group",
		"[sometool]\n\tcolour = blue # pager = x",
		"[user]\n\tname = a \\\n[core] editor = continued",
	} {
		if err := checkConfig(base, base+added, nowhere); err != nil {
			t.Errorf("%q: %v", added, err)
		}
	}
}

func TestKeysThatRunOrIncludeAreRefused(t *testing.T) {
	for added, key := range map[string]string{
		"[core]\nfsmonitor = ./x":                   "core.fsmonitor",
		"[CORE] HooksPath = x":                      "core.hookspath",
		"[core]\npager = less":                      "core.pager", // the user's value, moved so that it wins
		"[core]\nworktree = /":                      "core.worktree",
		"[core]\nsomethingNew = x":                  "core.somethingnew",
		"[include]\npath = x":                       "include.path",
		"[includeIf \"gitdir:/\"]\npath = x":        "includeif.gitdir:/.path",
		"[alias]\nst = \"\"!x":                      "alias.st",
		"[alias]\nst = -c core.pager=x log":         "alias.st",
		"[filter.a]\nclean = x":                     "filter.a.clean",
		"[diff \"a\"]\ntextconv = x":                "diff.a.textconv",
		"[merge \"a\"]\ndriver = x":                 "merge.a.driver",
		"[remote \"o\"]\nurl = ext::x":              "remote.o.url",
		"[remote \"o\"]\nurl = helper://x":          "remote.o.url",
		"[remote \"o\"]\nuploadpack = x":            "remote.o.uploadpack",
		"[submodule \"a\"]\nupdate = !x":            "submodule.a.update",
		"[credential]\nhelper = store":              "credential.helper",
		"[svn]\nauthorsProg = x":                    "svn.authorsprog",
		"[fetch]\nbundleURI = https://x":            "fetch.bundleuri",
		"[remote \"o\"]\nmirror":                    "remote.o.mirror",
		"[remote \"o\"]\npush = +HEAD":              "remote.o.push",
		"[remote \"o\"]\npush = :main":              "remote.o.push",
		"[remote \"o\"]\npush = HEAD:main":          "remote.o.push",
		"[remote \"o\"]\nfetch = +refs/*:refs/*":    "remote.o.fetch",
		"[push]\ndefault = matching":                "push.default",
		"[gc]\npruneExpire = now":                   "gc.pruneexpire",
		"[gc \"refs/stash\"]\nreflogExpire = now":   "gc.refs/stash.reflogexpire",
		"[sequence]\neditor = x":                    "sequence.editor",
		"[user]\nname = a # \\\n[core]\neditor = x": "core.editor",
	} {
		unsafe, ok := errors.AsType[*UnsafeKeyError](checkConfig(base, base+added, nowhere))
		if !ok || unsafe.Key != key {
			t.Errorf("%q: got %v, want a refusal of %s", added, unsafe, key)
		}
	}
}

func TestWhatGitMightReadDifferentlyIsRefused(t *testing.T) {
	for _, text := range []string{"[core \"a\x00\"]\nx = y", "[user]\nname = a\r[core]", "name = a", "[user\n", "[a]\nb = \"c", "[a]\nb = \\q"} {
		if checkConfig("", text, nowhere) == nil {
			t.Errorf("%q passed", text)
		}
	}
}

// Whenever both accept a file, this parser and git's must find the same keys.
func TestParserAgreesWithGit(t *testing.T) {
	pieces := []string{"[a]", "[B \"c\\\"d\"]", "[e.F]", "\n", "\n", "\n", "\r\n", "k = v", "k = v", "Flag\n", " ", "\"", "\\", "\\\n", "#", ";", "\\n"}
	random, compared := rand.New(rand.NewPCG(1, 2)), 0
	for compared < 60 {
		text := "[s]\n"
		for range 10 {
			text += pieces[random.IntN(len(pieces))]
		}
		settings, err := parseConfig(text)
		if err != nil || len(settings) < 2 {
			continue
		}
		git := exec.Command("git", "config", "--file", "-", "--list", "--name-only")
		git.Stdin = strings.NewReader(text)
		out, err := git.Output()
		if err != nil {
			t.Fatalf("%q: git: %v", text, err)
		}
		var keys []string
		for _, e := range settings {
			keys = append(keys, e.key())
		}
		if compared++; !slices.Equal(keys, strings.Fields(string(out))) {
			t.Errorf("%q: found %q, git found %q", text, keys, out)
		}
	}
}

func TestCommitKeepsTheFileAndDropsTheLock(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	path, shorter := filepath.Join(dir, "config"), "[user]\n\tname = a\n"
	if err := errors.Join(os.WriteFile(path, []byte(base), 0o644), os.WriteFile(path+".lock", []byte(shorter), 0o644)); err != nil {
		t.Fatal(err)
	}
	old, _ := os.Stat(path)
	content, err := ProposedConfig(path, nowhere)
	if err = errors.Join(err, CommitConfig(path, content)); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(path)
	now, _ := os.Stat(path)
	if _, err := os.Lstat(path + ".lock"); string(got) != shorter || !os.SameFile(old, now) || err == nil {
		t.Errorf("content %q, same file %v, lock: %v", got, os.SameFile(old, now), err)
	}
	if err := os.Symlink(path, path+".lock"); err != nil {
		t.Fatal(err)
	}
	if _, err := ProposedConfig(path, nowhere); err == nil {
		t.Error("read a lock file that is a symbolic link")
	}
}
