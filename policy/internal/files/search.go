package files

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gsh/internal/parse/pattern"
	"gsh/internal/sensitive"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

// Search is a find or fd command.
type Search struct {
	// Commands are those of -exec, with {} for a match.
	Commands [][]string
	// Deletes is set by -delete, and Formats by an action that prints more than names.
	Deletes, Formats bool
	// Outputs are the files of -fprint and the like.
	Outputs []string

	command            *facts.Command
	starts, words      []string
	names              []string
	minDepth, maxDepth int
	test               predicate
	acts               bool
}

// Actions that Matches takes besides the index of a command.
const (
	Printed = -1 - iota
	Deleted
)

// maxVisited bounds a search. What lies past it is left to the gate.
const maxVisited = 30000

type visit struct {
	path, file string
	entry      fs.DirEntry
	pruned     bool
	actions    []int
}

type predicate func(*visit) bool

func always(*visit) bool { return true }

// ParseSearch reads a find or fd command.
func ParseSearch(c *facts.Command) *Search {
	s := &Search{command: c, words: c.Rest(), maxDepth: 1 << 20}
	if c.Program == "fd" {
		s.words = fdAsFind(s.words)
	}
	for argv.In(argv.At(s.words, 0), "-H -L -P -E -x -s -S -D -regextype") || strings.HasPrefix(argv.At(s.words, 0), "-O") {
		if argv.In(s.next(), "-S -D -regextype") {
			s.next()
		}
	}
	for len(s.words) > 0 && !argv.IsFlag(s.words[0]) && s.words[0] != "(" && s.words[0] != "!" {
		s.starts = append(s.starts, s.next())
	}
	if len(s.starts) == 0 {
		s.starts = []string{"."}
	}
	s.test = s.alternatives()
	return s
}

func fdAsFind(args []string) []string {
	var action []string
	if at := slices.IndexFunc(args, func(arg string) bool { return argv.In(arg, "-x -X --exec --exec-batch") }); at >= 0 {
		args, action = args[:at], slices.Concat([]string{"-exec"}, args[at+1:])
		if !slices.ContainsFunc(action, func(word string) bool { return strings.Contains(word, "{") }) {
			action = append(action, "{}")
		}
	}
	o := argv.Parse(args, "-e -t -d -E --extension --type --max-depth --exclude")
	words := slices.Clone(argv.From(o.Operands, 1))
	words = append(words, "-mindepth", "1")
	if !o.Has("-H -u --hidden") {
		words = append(words, "-not", "-path", "*/.*")
	}
	if pattern := o.Operand(0); o.Has("-g --glob") {
		words = append(words, "-name", pattern)
	} else if pattern != "" {
		words = append(words, "-regex", ".*/[^/]*(?:"+strings.Trim(pattern, "^$")+")[^/]*")
	}
	if extension := o.Value("-e --extension"); extension != "" {
		words = append(words, "-name", "*."+extension)
	}
	if kind := o.Value("-t --type"); kind != "" {
		words = append(words, "-type", kind[:1])
	}
	return append(words, action...)
}

func (s *Search) next() string {
	word := argv.At(s.words, 0)
	s.words = argv.From(s.words, 1)
	return word
}

func (s *Search) alternatives() predicate {
	left := always
	for len(s.words) > 0 {
		switch before := left; s.words[0] {
		case ")":
			s.next()
			return left
		case "-o", "-or":
			s.next()
			right := s.alternatives()
			return func(v *visit) bool { return before(v) || right(v) }
		default:
			right := s.primary()
			left = func(v *visit) bool { return before(v) && right(v) }
		}
	}
	return left
}

func (s *Search) primary() predicate {
	switch word := s.next(); word {
	case "(":
		return s.alternatives()
	case "!", "-not":
		names := s.names
		negated := s.primary()
		s.names = names
		return func(v *visit) bool { return !negated(v) }
	case "-name", "-iname", "-path", "-ipath", "-wholename":
		text, flags := s.next(), pattern.Flags(0)
		if word[1] == 'i' {
			flags = pattern.FoldCase
		}
		compiled := pattern.Compile(text, flags)
		if !argv.In(word, "-name -iname") {
			return func(v *visit) bool { return compiled.Match(v.path) }
		}
		s.names = append(s.names, text)
		return func(v *visit) bool { return compiled.Match(path.Base(v.path)) }
	case "-regex", "-iregex":
		expression, err := regexp.Compile("^(?:" + strings.NewReplacer(`\(`, "(", `\)`, ")", `\|`, "|").Replace(s.next()) + ")$")
		return func(v *visit) bool { return err == nil && expression.MatchString(v.path) }
	case "-type":
		kinds := s.next()
		return func(v *visit) bool {
			mode := v.entry.Type()
			return mode.IsDir() && strings.Contains(kinds, "d") || mode.IsRegular() && strings.Contains(kinds, "f") ||
				mode&fs.ModeSymlink != 0 && strings.Contains(kinds, "l")
		}
	case "-empty":
		return isEmpty
	case "-mtime", "-mmin", "-size":
		return measured(word, s.next())
	case "-maxdepth":
		if depth, err := strconv.Atoi(s.next()); err == nil {
			s.maxDepth = depth
		}
	case "-mindepth":
		s.minDepth, _ = strconv.Atoi(s.next())
	case "-prune":
		return func(v *visit) bool { v.pruned = true; return true }
	case "-delete":
		s.Deletes = true
		return s.action(Deleted)
	case "-print", "-print0":
		return s.action(Printed)
	case "-exec", "-execdir", "-ok", "-okdir":
		var command []string
		for len(s.words) > 0 && s.words[0] != ";" && (s.words[0] != "+" || argv.At(command, len(command)-1) != "{}") {
			command = append(command, s.next())
		}
		if s.next(); len(command) > 0 {
			s.Commands = append(s.Commands, command)
			return s.action(len(s.Commands) - 1)
		}
	case "-fprint", "-fprint0", "-fls", "-fprintf":
		s.Outputs, s.Formats = append(s.Outputs, s.next()), true
	case "-printf", "-ls":
		s.Formats = true
	case "-newer", "-newermt", "-atime", "-ctime", "-amin", "-cmin", "-perm", "-user", "-group", "-lname", "-xtype", "-inum", "-samefile", "-links":
		s.next()
		return func(*visit) bool { return false } // not guessed
	}
	return always
}

func (s *Search) action(id int) predicate {
	s.acts = true
	return func(v *visit) bool { v.actions = append(v.actions, id); return true }
}

func isEmpty(v *visit) bool {
	if v.entry.IsDir() {
		entries, _ := os.ReadDir(v.file)
		return len(entries) == 0
	}
	info, err := v.entry.Info()
	return err == nil && info.Size() == 0
}

// measured implements the tests that compare with +N, -N or N.
func measured(test, operand string) predicate {
	digits := strings.Trim(operand, "+-ckMG")
	limit, err := strconv.ParseInt(digits, 10, 64)
	unit := int64(512)
	if at := strings.IndexAny("ckMG", operand[len(strings.TrimRight(operand, "ckMG")):]); at >= 0 {
		unit = 1 << (10 * at)
	}
	return func(v *visit) bool {
		info, statErr := v.entry.Info()
		if err != nil || statErr != nil {
			return false
		}
		amount := (info.Size() + unit - 1) / unit
		switch age := time.Since(info.ModTime()); test {
		case "-mtime":
			amount = int64(age.Hours() / 24)
		case "-mmin":
			amount = int64(age.Minutes())
		}
		return operand[0] == '+' && amount > limit || operand[0] == '-' && amount < limit || operand[0] > '-' && amount == limit
	}
}

// Sketch stands for the matches without searching: an unknown file below each
// start, and any secret that is asked for by name.
func (s *Search) Sketch() []string {
	var paths []string
	for _, start := range s.starts {
		paths = append(paths, start+"/"+argv.Unknown)
		for _, pattern := range s.names {
			if name := strings.Trim(pattern, "*"); pattern[:min(1, len(pattern))] != "*" && (sensitive.IsEnvFile(name) || sensitive.IsKeyFile(name)) {
				paths = append(paths, start+"/"+name)
			}
		}
	}
	return paths
}

// Matches searches the disk for the paths that reach an action.
func (s *Search) Matches(action int) []string {
	var paths []string
	visited := 0
	var descend func(v visit, depth int)
	descend = func(v visit, depth int) {
		if visited++; visited > maxVisited {
			return
		}
		if depth >= s.minDepth {
			if passed := s.test(&v); slices.Contains(v.actions, action) || passed && !s.acts {
				paths = append(paths, v.path)
			}
		}
		if !v.entry.IsDir() || v.pruned || depth >= s.maxDepth {
			return
		}
		entries, _ := os.ReadDir(v.file)
		for _, entry := range entries {
			descend(visit{path: strings.TrimSuffix(v.path, "/") + "/" + entry.Name(), file: v.file + "/" + entry.Name(), entry: entry}, depth+1)
		}
	}
	for _, start := range s.starts {
		file := s.command.Entry(start)
		info, err := os.Lstat(file)
		switch outside := s.command.Zone(file) == facts.Outside; {
		case err != nil || s.command.Host != facts.Local:
			paths = append(paths, start+"/"+argv.Unknown)
		case outside:
			// Such a search is judged by where it starts, whatever it finds today.
			paths = append(paths, start+"/"+AnyFile)
			visited = max(visited, maxVisited-2000)
			fallthrough
		default:
			descend(visit{path: start, file: file, entry: fs.FileInfoToDirEntry(info)}, 0)
		}
	}
	return paths
}

// AnyFile stands for the files that a search may find in a folder.
const AnyFile = "*"
