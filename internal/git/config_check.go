package git

import (
	"fmt"
	"slices"
	"strings"

	"gsh/internal/sys/lists"
)

// UnsafeKeyError names a key that may not be set.
type UnsafeKeyError struct {
	Key string
	// Destroys is set when the danger is to history, and not from a program.
	Destroys bool
}

func (e *UnsafeKeyError) Error() string {
	if e.Destroys {
		return e.Key + " can make an ordinary push, fetch or clean-up destroy history"
	}
	return e.Key + " can make git run a program, read a file or connect elsewhere"
}

// checkConfig returns an error unless every setting that proposed adds to current is
// harmless. What the user has already set may stay, in its order, or go.
// isWorkTree says whether a value of core.worktree is acceptable.
func checkConfig(current, proposed string, isWorkTree func(path string) bool) error {
	settings, err := parseConfig(proposed)
	if err != nil {
		return fmt.Errorf("the new file is not valid: %w", err)
	}
	trusted, _ := parseConfig(current)
	return checkSettings(trusted, settings, isWorkTree)
}

// CheckSet returns the error that the file would meet once git config had set
// key, or with add had given it one more value.
func CheckSet(file, key, value string, add bool, isWorkTree func(path string) bool) error {
	var trusted []setting
	if !add {
		trusted, _ = parseConfig(string(ReadConfig(file)))
	}
	return checkSettings(trusted, []setting{newSetting(key, value)}, isWorkTree)
}

// CheckRename is CheckSet for git config --rename-section.
func CheckRename(file, from, to string, isWorkTree func(path string) bool) error {
	trusted, _ := parseConfig(string(ReadConfig(file)))
	renamed := slices.Clone(trusted)
	for i, e := range trusted {
		if e == newSetting(from+"."+e.name, e.value) {
			renamed[i] = newSetting(to+"."+e.name, e.value)
		}
	}
	return checkSettings(trusted, renamed, isWorkTree)
}

// IsAlwaysUnsafe reports whether no value makes key harmless.
func IsAlwaysUnsafe(key string) bool {
	// Where isHarmless looks at the value, it accepts one of these.
	return !slices.ContainsFunc([]string{"true", "false", "checkout"}, func(value string) bool { return isHarmless(newSetting(key, value)) })
}

func checkSettings(trusted, settings []setting, isWorkTree func(path string) bool) error {
	for _, e := range settings {
		if isHarmless(e) || isLFSFilter(e) || e.key() == "core.worktree" && isWorkTree(e.value) {
			continue
		}
		at := slices.Index(trusted, e)
		if at < 0 {
			return &UnsafeKeyError{e.key(), destroys(e)}
		}
		trusted = trusted[at+1:]
	}
	return nil
}

// destroys reports whether a setting gives a plain command the effect of an
// option that the rules ask about, also when the user runs it.
func destroys(e setting) bool {
	value := strings.ToLower(e.value)
	switch e.section + "." + e.name {
	case "remote.mirror", "remote.prunetags", "fetch.prunetags":
		return !lists.In(value, "false no off 0")
	case "remote.push":
		source, target, named := strings.Cut(e.value, ":")
		return source == "" || source[0] == '+' || strings.Contains(source, "*") || named && source != target && !strings.HasPrefix(target, "refs/for/")
	case "remote.fetch":
		_, target, _ := strings.Cut(e.value, ":")
		return strings.HasPrefix(e.value, "+") && target != "" && (!strings.HasPrefix(target, "refs/") || strings.HasPrefix(target, "refs/heads/") || target == "refs/*")
	case "push.default":
		return value == "matching"
	}
	return e.section == "gc" && strings.Contains(e.name, "expire") && !lists.In(value, "never false")
}

// isHarmless lists what is allowed in the sections where git keeps programs,
// files and endpoints. Elsewhere, which includes other tools' sections, a key
// is judged by its name.
func isHarmless(e setting) bool {
	if destroys(e) {
		return false
	}
	isSwitch := lists.In(strings.ToLower(e.value), "true false")
	switch e.section {
	case "core":
		return isSwitch && e.name == "fsmonitor" || lists.In(e.name, `
			repositoryformatversion filemode bare logallrefupdates ignorecase precomposeunicode symlinks
			autocrlf eol safecrlf whitespace quotepath abbrev commentchar commentstring compression loosecompression
			sparsecheckout sparsecheckoutcone untrackedcache splitindex preloadindex commitgraph multipackindex
			trustctime checkstat ignorestat longpaths fscache fsync fsyncmethod bigfilethreshold warnambiguousrefs
			sharedrepository`)
	case "alias":
		command, _, _ := strings.Cut(e.value, " ")
		return lists.In(command, "add branch checkout commit diff log restore show stash status switch") && !strings.Contains(e.value, "--ou")
	case "advice", "color", "commitgraph", "status":
		return true
	case "pager":
		return isSwitch
	case "http":
		return lists.In(e.name, "postbuffer version lowspeedlimit lowspeedtime maxrequests")
	case "lfs":
		return lists.In(e.name, "repositoryformatversion locksverify access fetchinclude fetchexclude concurrenttransfers")
	case "gpg":
		return e.name == "format"
	case "protocol":
		return e.name == "version"
	case "include", "includeif", "filter", "credential", "url", "hook", "difftool", "mergetool", "guitool", "browser",
		"web", "man", "instaweb", "sendemail", "imap", "tar", "trace2", "safe", "ssh", "uploadpack", "svn-remote":
		return false
	}
	switch e.section + "." + e.name {
	case "submodule.path", "remote.partialclonefilter", "blame.ignorerevsfile",
		"diff.dirstat", "merge.directoryrenames", "format.filenamemaxlength", "format.coverfromdescription":
		return true
	case "submodule.update":
		return lists.In(e.value, "checkout rebase merge none")
	case "remote.url", "remote.pushurl", "remote.pushdefault", "branch.remote", "branch.pushremote", "submodule.url":
		return isPlainURL(e.value)
	case "remote.uploadpack", "remote.receivepack", "remote.vcs", "pull.twohead", "pull.octopus", "branch.mergeoptions", "fetch.bundleuri",
		"push.pushoption":
		return false
	}
	return isSwitch || !slices.ContainsFunc(strings.Fields(`
		askpass browser cmd command dir driver editor exec external file filter helper hook
		pager path prog proxy script shell template textconv tool`),
		func(word string) bool { return strings.Contains(e.name, word) && e.name != "description" })
}

// isPlainURL rejects what git would hand to a helper: NAME::ADDRESS, and unknown schemes.
func isPlainURL(url string) bool {
	scheme, rest, _ := strings.Cut(url, ":")
	if strings.HasPrefix(url, "-") || strings.ContainsAny(url, "\n\b") || strings.HasPrefix(rest, ":") && !strings.Contains(scheme, "[") {
		return false
	}
	return !strings.HasPrefix(rest, "//") || lists.In(scheme, "https http ssh git file git+ssh ssh+git")
}
