// Package seatbelt writes profiles for macOS's sandbox-exec. It runs anywhere,
// so that the profiles can be tested on any system.
package seatbelt

import (
	"cmp"
	_ "embed"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Program is named in full, so that no PATH entry can stand in for it.
const Program = "/usr/bin/sandbox-exec"

//go:embed base.sb
var base string

// Rules says what a process may do. Paths are real; the longest match decides,
// and the stricter one in a tie. What none covers is read-only.
type Rules struct {
	Hidden, Protected, Readable, Writable []string
	// Sockets are the socket files, and folders of them, that can be connected to.
	Sockets []string
	// OwnSocket is the one that the process makes, and its descendants connect to.
	OwnSocket string
	Devices   []string
	// Keychain lets the process ask for the user's passwords and keys.
	Keychain bool
	// OpenNetwork allows more than the loopback.
	OpenNetwork bool
	// Tag marks this call's refusals in the system log. It is letters and digits.
	Tag string
}

// Profile is a sandbox profile. Paths are passed as parameters, so that no
// file name is ever read as part of its text.
type Profile struct {
	Text  string
	Paths []string
}

// Weaknesses lists what this backend does not enforce and Linux's namespaces do.
func Weaknesses(openNetwork bool) []string {
	weaker := []string{
		"this backend is untested on macOS: only the text of its profiles is checked",
		"there is no gate: rules and undo see what the shell runs, not what its programs start or change",
		"a hidden .env cannot be opened at all, where Linux shows a stand-in",
		"a call cannot signal the jobs of earlier calls; `gsh stop` ends them",
		"a socket file in a shared temp folder cannot be connected to",
	}
	if !openNetwork {
		weaker = append(weaker, "the loopback is the host's: all its ports can be reached, and the host can reach every server inside",
			"the certificate service, which can fetch URLs, is reachable")
	}
	return weaker
}

// Command returns the arguments, starting with Program, that run argv under the profile.
func (p Profile) Command(argv ...string) []string {
	args := []string{Program, "-p", p.Text}
	for i, path := range p.Paths {
		args = append(args, "-D", parameter(i)+"="+path)
	}
	return append(append(args, "--"), argv...)
}

func parameter(i int) string { return "P" + strconv.Itoa(i) }

type writer struct {
	strings.Builder
	paths   []string
	message string
}

// Generate returns the profile for rules.
func Generate(rules Rules) Profile {
	w := &writer{message: ` (with message "gsh-` + rules.Tag + `")`}
	version, rest, _ := strings.Cut(base, "\n")
	w.WriteString(version + "\n(deny default" + w.message + ")\n" + rest)
	w.files(rules)
	w.network(rules)
	return Profile{Text: w.String(), Paths: w.paths}
}

// rule writes one rule, whose filter holds a % where the path goes.
func (w *writer) rule(action, filter, path string) {
	i := slices.Index(w.paths, path)
	if i < 0 {
		i, w.paths = len(w.paths), append(w.paths, path)
	}
	w.WriteString("(" + action + " " + strings.Replace(filter, "%", `(param "`+parameter(i)+`")`, 1))
	if strings.HasPrefix(action, "deny") {
		w.WriteString(w.message)
	}
	w.WriteString(")\n")
}

func (w *writer) files(rules Rules) {
	type entry struct {
		path    string
		actions []string
	}
	var entries []entry
	add := func(paths []string, actions ...string) {
		for _, path := range paths {
			entries = append(entries, entry{path, actions})
		}
	}
	// Metadata stays readable, since exceptions below a hidden folder are reached through it.
	const read = "file-read-data file-read-xattr"
	add(rules.Writable, "allow "+read+" file-write*")
	add(rules.Readable, "allow "+read, "deny file-write*")
	add(rules.Protected, "deny file-write*")
	add(rules.Hidden, "deny "+read+" file-write*")
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(len(a.path), len(b.path)) })

	w.WriteString("\n; Files. The last matching rule wins, so longer paths come later.\n")
	for _, e := range entries {
		for _, action := range e.actions {
			w.rule(action, "(subpath %)", e.path)
		}
	}
	for _, device := range rules.Devices {
		w.rule("allow file-write* file-ioctl", "(subpath %)", device)
	}
	w.WriteString("\n; Renaming a folder would take what is in it out of its rule.\n")
	for _, dir := range pinned(rules) {
		w.rule("deny file-write-unlink file-write-create", "(literal %)", dir)
	}
}

// pinned returns the writable folders above protected and hidden paths.
func pinned(rules Rules) []string {
	var dirs []string
	for _, guarded := range slices.Concat(rules.Protected, rules.Hidden) {
		for dir := path.Dir(guarded); dir != path.Dir(dir); dir = path.Dir(dir) {
			if slices.ContainsFunc(rules.Writable, func(root string) bool {
				return strings.HasPrefix(dir+"/", strings.TrimSuffix(root, "/")+"/")
			}) {
				dirs = append(dirs, dir)
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

const (
	// TLS clients check certificates through trustd.
	networkServices = `(allow mach-lookup (global-name "com.apple.SystemConfiguration.configd" "com.apple.trustd.agent"))
`
	keychainServices = `(allow mach-lookup (global-name "com.apple.SecurityServer" "com.apple.securityd.xpc"))
`
	// An outbound rule must test the remote address: every connection has a local one.
	loopbackOnly = `(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
`
	anyAddress = `(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow system-socket)
(allow mach-lookup (global-name "com.apple.SystemConfiguration.DNSConfiguration" "com.apple.networkd" "com.apple.ocspd"))
`
)

func (w *writer) network(rules Rules) {
	w.WriteString("\n; Network.\n" + networkServices)
	if rules.OpenNetwork {
		w.WriteString(anyAddress)
	} else {
		w.WriteString(loopbackOnly)
	}
	if rules.Keychain {
		w.WriteString(keychainServices)
	}
	if rules.OwnSocket != "" {
		w.rule("allow file-write*", "(literal %)", rules.OwnSocket)
		w.rule("allow network-bind network-inbound", "(local unix-socket (subpath %))", rules.OwnSocket)
		w.rule("allow network-outbound", "(remote unix-socket (subpath %))", rules.OwnSocket)
	}
	for _, dir := range rules.Writable {
		w.rule("allow network-bind network-inbound", "(local unix-socket (subpath %))", dir)
	}
	for _, socket := range rules.Sockets {
		w.rule("allow network-outbound", "(remote unix-socket (subpath %))", socket)
	}
}
