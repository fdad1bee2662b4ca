package facts

import (
	"os"
	"path/filepath"
	"strings"

	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
)

// Command is one program with its arguments. Any of its text may hold argv's marks.
type Command struct {
	*Place
	Args []string
	// Program is argv.Program of the first word.
	Program string
	// Path is the program's file, when that is known.
	Path string
	Dir  string
	// Getenv reads the program's environment.
	Getenv func(name string) string
	Input  Stream
	// InputFile is what a redirection makes the input, as written.
	InputFile string
	Role      Role
	// Guessed is set for an unknown program that only looks like a wrapper.
	Guessed bool
	// Reach says whether the program could get to a service. It may read files.
	Reach func() Reach
	// Mounts are what outlasts a command whose Host is not Local.
	Mounts []Mount
	// Code is the source text that a shell or an interpreter was handed.
	Code string
	// SetsVariables is set when a wrapper changes the environment.
	SetsVariables bool
	// Text is the command as its line spells it; empty once it is expanded.
	Text               string
	FromPipe, ToCaller bool
	Builtin            bool
	// Bulk is set when a search chose the operands, as with find and xargs.
	Bulk  bool
	Host  Host
	Depth Depth
	// Absent is a real path that must be missing for the command to be reached.
	Absent string
	// Earlier is what the line did before this command.
	Earlier *History

	lastParent, lastRealParent string
}

// Stream yields the text that a command reads or prints. Only when thorough is
// set may it search the disk or ask git.
type Stream func(thorough bool) string

// Text returns a Stream of fixed text.
func Text(text string) Stream { return func(bool) string { return text } }

// Read returns the stream's text. A nil Stream is unknown.
func (s Stream) Read(thorough bool) string {
	if s == nil {
		return argv.Unknown
	}
	return s(thorough)
}

// Role says how a command relates to the commands inside it.
type Role int

// The roles.
const (
	Plain       Role = iota
	Transparent      // only starts the next command, as timeout does
	Runner           // does work of its own too, as npx does
	Carrier          // runs commands that are judged separately, as sh -c does
	Opaque           // runs commands that cannot be seen yet, as source does
	ForkBomb         // a function that only multiplies itself
)

// Host says which machine a command acts on.
type Host int

// The hosts.
const (
	Local Host = iota
	Container
	Remote
)

// Reach says how a program could get to a service.
type Reach int

// The reaches.
const (
	Contained Reach = iota // it cannot: the sandbox and undo hold it
	Networked              // every command may reach hosts beyond the user's registries and remotes
	Granted                // it has a grant of its own, or runs where gsh has no sandbox
)

// Depth says who chose to run a command.
type Depth int

// The depths.
const (
	Typed    Depth = iota // the agent
	Scripted              // a script or a build file
	InTool                // a tool, for its own purposes
)

// History is what the earlier parts of a line will have done.
type History struct {
	// Changed is set once files may differ from what is on the disk now.
	Changed bool
	// These hold real paths.
	Made, Removed, Downloaded []string
	// Staged is set after git add, and Stashed after git stash. TrackedSaved and
	// UntrackedSaved are set when such changes may have been committed or stashed.
	// Applied is set after git stash apply.
	Applied, Staged, Stashed, TrackedSaved, UntrackedSaved bool
	// RefsChanged is set after a git command that may make or move a branch or a tag.
	RefsChanged bool
	// IgnoresChanged is set once a .gitignore may have been written.
	IgnoresChanged bool
	// KubeContext is the cluster that the line has switched to.
	KubeContext string
}

// Rest returns the words after the program.
func (c *Command) Rest() []string { return c.Args[1:] }

// HasFlag is argv.HasFlag, for which a "yes" on the input counts as --yes.
func (c *Command) HasFlag(args []string, names string) bool {
	if argv.HasFlag(args, names) {
		return true
	} else if c.Input == nil || !argv.In("--yes", names) && !argv.In("-y", names) {
		return false
	}
	answer, _, _ := strings.Cut(c.Input.Read(false), "\n")
	return argv.In(strings.ToLower(strings.TrimSpace(answer)), "y yes")
}

// Entry returns the real path of the directory entry that an operand names. A
// link at its end is followed only if the operand ends in a slash.
func (c *Command) Entry(operand string) string {
	path := Abs(c.Dir, operand)
	if strings.HasSuffix(operand, "/") || strings.HasSuffix(operand, "/.") || operand == "." {
		return Real(path)
	}
	if !argv.Known(path) {
		return path
	}
	if parent := filepath.Dir(path); parent != c.lastParent {
		c.lastParent, c.lastRealParent = parent, Real(parent)
	}
	return filepath.Join(c.lastRealParent, filepath.Base(path))
}

// Follow returns the real path that an entry leads to, even if nothing is there yet.
func Follow(entry string) string {
	for range 8 {
		if strings.HasPrefix(entry, "/proc/") || strings.HasPrefix(entry, "/dev/") {
			break
		}
		target, err := os.Readlink(entry)
		if err != nil {
			break
		}
		entry = Real(Abs(filepath.Dir(entry), target))
	}
	return entry
}

// Own reports whether this line or this session made a real path.
func (c *Command) Own(path string) bool {
	return fsys.WithinAny(path, c.Earlier.Made) || c.Created != nil && c.Created(path)
}

// LookPath returns the file that the shell would run for name, or "".
func (c *Command) LookPath(name string) string {
	if strings.Contains(name, "/") {
		return Abs(c.Dir, name)
	}
	for dir := range strings.SplitSeq(c.Getenv("PATH"), string(filepath.ListSeparator)) {
		path := Abs(c.Dir, filepath.Join(dir, name))
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return path
		}
	}
	return ""
}
