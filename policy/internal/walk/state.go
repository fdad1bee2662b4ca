package walk

import (
	"slices"
	"strings"

	"gsh/internal/sys/environ"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

// state is what is known about the shell at one point of a line. It is a
// value: branches copy it, and merge forgets what they disagree on.
type state struct {
	vars *variable
	env  environ.List
	args []string
	dir  string
	// pushed is the stack of pushd, and absent a file that a test has found missing.
	pushed []string
	absent string
	// doubt rises on a path that is not expected to be taken, such as the one
	// after a cd to a missing folder. Its commands are still judged.
	doubt int
	// unsetUnknown is set when unseen code may have set variables.
	unsetUnknown bool
	// stopsOnUnset is set -u, and stopsOnError is set -e.
	stopsOnUnset, stopsOnError, noGlob, outputRedirected bool
	// shopts lists what shopt has switched on.
	shopts string
	// mounts are those of the machine or container that the shell runs in.
	mounts []facts.Mount
}

// variable is one assignment in a list that branches share, newest first.
type variable struct {
	name string
	// values has one element unless this is an array, and none when unset.
	values   []string
	exported bool
	// odd is set for attributes, such as -i, under which assignments mean something else.
	odd   bool
	older *variable
	count int
}

// shellVariables are set by the shell itself.
const shellVariables = "RANDOM SRANDOM SECONDS EPOCH* LINENO PPID UID EUID GROUPS HOSTNAME HOSTTYPE OSTYPE MACHTYPE BASH* " +
	"OPTARG OPTIND REPLY MAPFILE FUNCNAME PIPESTATUS SHELLOPTS SHLVL DIRSTACK COPROC* HIST* PS4 _*"

// maxSearch bounds a look-up, so that a line of many assignments stays linear.
const maxSearch = 512

func (s *state) lookup(name string) variable {
	searched := 0
	for v := s.vars; v != nil; v = v.older {
		if v.name == name {
			return *v
		}
		if searched++; searched > maxSearch {
			return variable{values: []string{argv.Unknown}}
		}
	}
	switch name {
	case "PWD":
		return variable{values: []string{s.dir}, exported: true}
	case "IFS":
		return variable{values: []string{blanks}}
	}
	value, set := s.env.Lookup(name)
	switch {
	case set && name != "_":
		return variable{values: []string{value}, exported: true}
	case s.unsetUnknown || argv.Like(name, shellVariables):
		return variable{values: []string{argv.Unknown}}
	}
	return variable{}
}

func (s *state) get(name string) string { return argv.At(s.lookup(name).values, 0) }

const blanks = " \t\n"

// separators returns the characters at which expansions are split.
func (s *state) separators() string {
	if ifs := s.lookup("IFS").values; len(ifs) > 0 {
		return ifs[0]
	}
	return blanks
}

func (s *state) set(name string, values ...string) {
	v := s.lookup(name)
	if v.values = values; v.odd {
		v.values = []string{argv.Unknown}
	}
	s.put(name, v)
}

func (s *state) export(name string) {
	v := s.lookup(name)
	v.exported = true
	s.put(name, v)
}

// assign applies a NAME=value word of a command's environment.
func (s *state) assign(assignment string) {
	name, value, _ := strings.Cut(assignment, "=")
	s.put(name, variable{values: []string{value}, exported: true})
}

func (s *state) put(name string, v variable) {
	v.name, v.older, v.count = name, s.vars, s.vars.length()+1
	s.vars = &v
}

func (v *variable) length() int {
	if v == nil {
		return 0
	}
	return v.count
}

// forget allows for unseen code, which may have set any variable. It is taken
// not to move the shell or its home.
func (s *state) forget() {
	home := s.lookup("HOME")
	s.vars, s.env, s.unsetUnknown = nil, nil, true
	s.put("HOME", home)
}

// child returns the state of a new shell process.
func (s state) child(args []string) state {
	child := state{env: s.env, args: args, dir: s.dir, doubt: s.doubt, unsetUnknown: s.unsetUnknown, outputRedirected: s.outputRedirected, mounts: s.mounts}
	for v := s.vars; v != nil && child.vars.length() < maxSearch; v = v.older {
		if current := s.lookup(v.name); current.exported {
			child.put(v.name, current)
		}
	}
	return child
}

func (s state) doubted(by int) state {
	s.doubt += by
	return s
}

// merge returns what holds after either a or b.
func merge(a, b state) state {
	if a.doubt < b.doubt {
		return a
	} else if b.doubt < a.doubt {
		return b
	}
	merged := a
	for x, y := a.vars, b.vars; x != y; {
		if x.length() < y.length() {
			x, y = y, x
		}
		if v := merged.lookup(x.name); !slices.Equal(v.values, b.lookup(x.name).values) && argv.At(v.values, 0) != argv.Unknown {
			merged.set(x.name, argv.Unknown)
		}
		if x = x.older; merged.vars.length()-a.vars.length() > maxSearch {
			break
		}
	}
	if a.dir != b.dir {
		merged.dir = argv.Unknown
	}
	if !slices.Equal(a.args, b.args) {
		merged.args = []string{argv.Unknown}
	}
	if !slices.Equal(a.pushed, b.pushed) {
		merged.pushed = nil
	}
	if a.shopts != b.shopts {
		merged.shopts = argv.Unknown
	}
	if a.absent != b.absent {
		merged.absent = ""
	}
	if b.env == nil {
		merged.env = nil
	}
	merged.unsetUnknown = a.unsetUnknown || b.unsetUnknown
	merged.outputRedirected = a.outputRedirected || b.outputRedirected
	return merged
}
