package git

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sys/lists"
)

// Signing is how the user's git signs.
type Signing struct {
	// Commits and Tags are set when those are signed unasked.
	Commits, Tags bool
	// Key is user.signingKey. GPG and SSH are the programs for the two formats.
	Key, GPG, SSH string
}

// MaySign reports, without starting git, whether the usual config files could
// have it sign. gitDir may be empty.
func MaySign(gitDir, home, configHome string) bool {
	return slices.ContainsFunc(Repo{CommonDir: gitDir}.configFiles(home, configHome), func(file string) bool {
		text := bytes.ToLower(ReadConfig(file))
		return bytes.Contains(text, []byte("gpgsign")) || bytes.Contains(text, []byte("signingkey")) || bytes.Contains(text, []byte("[include"))
	})
}

// Signing reads the settings. The zero Repo has the user's own.
func (r Repo) Signing() Signing {
	r.Root, r.GitDir = cmp.Or(r.Root, string(filepath.Separator)), cmp.Or(r.GitDir, string(filepath.Separator))
	out, _ := r.git("config", "-z", "--get-regexp", `^(gpg\..*program|user\.signingkey|(commit|tag)\.gpgsign|tag\.forcesignannotated)$`)
	signing := Signing{GPG: "gpg", SSH: "ssh-keygen"}
	for entry := range strings.SplitSeq(out, "\x00") {
		key, value, hasValue := strings.Cut(entry, "\n")
		switch isOn := !hasValue || lists.In(strings.ToLower(value), "true yes on 1"); key {
		case "commit.gpgsign":
			signing.Commits = isOn
		case "tag.gpgsign", "tag.forcesignannotated":
			signing.Tags = isOn
		case "user.signingkey":
			signing.Key = value
		case "gpg.program", "gpg.openpgp.program":
			signing.GPG = value
		case "gpg.ssh.program":
			signing.SSH = value
		}
	}
	return signing
}

// MakesObjects reports whether a command line can make a commit or a tag.
func (l CommandLine) MakesObjects() bool {
	isOff := func(setting string) bool { return strings.HasSuffix(strings.ToLower(setting), ".gpgsign=false") }
	if len(l.Words) == 0 || slices.ContainsFunc(l.Values("-c"), isOff) ||
		l.has("--no-gpg-sign --no-sign --abort --quit --ff-only --no-commit --squash --dry-run --help -h") {
		return false
	}
	if l.Words[0] == "tag" {
		isName := func(word string) bool { return !strings.HasPrefix(word, "-") }
		return slices.ContainsFunc(l.Words[1:], isName) && !l.has("-l --list -d --delete -v --verify --contains --points-at --merged --sort")
	}
	return lists.In(l.Words[0], "commit merge rebase cherry-pick revert am pull")
}

// Signs reports whether a command line that makes objects would sign them.
func (l CommandLine) Signs(settings Signing) bool {
	if l.Words[0] == "tag" {
		return settings.Tags || l.has("-s -u -sm -sa -as --sign --local-user")
	}
	return settings.Commits || l.has("--gpg-sign") || slices.ContainsFunc(l.Words, func(word string) bool { return strings.HasPrefix(word, "-S") })
}

func (l CommandLine) has(flags string) bool {
	return slices.ContainsFunc(l.Words[1:], func(word string) bool {
		flag, _, _ := strings.Cut(word, "=")
		return lists.In(flag, flags)
	})
}

// IsSignable reports whether text starts as a commit, a tag or a push certificate does.
func IsSignable(text string) bool {
	line, _, _ := strings.Cut(text, "\n")
	kind, id, _ := strings.Cut(line, " ")
	return line == "certificate version 0.1" || lists.In(kind, "tree object") && len(id) >= 40 && strings.Trim(id, "0123456789abcdef") == ""
}
