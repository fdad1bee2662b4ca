package walk

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"gsh/internal/git"
	"gsh/internal/parse/printf"
	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
	"gsh/policy/internal/packs"
)

// output returns what a command prints, as far as that can be known. Most of it is
// worked out only if something reads it.
func (w *walker) output(c *facts.Command, s *state) facts.Stream {
	args := c.Rest()
	switch c.Program {
	case "cat", "tee":
		o := argv.Parse(args, "")
		if c.Program == "tee" {
			w.noteDownloads(o.Operands, c.Input, s)
		} else if len(o.Operands) == 1 && o.Operands[0] != "-" {
			if path := facts.Abs(s.dir, o.Operands[0]); w.undisturbed(c) && argv.Known(path) && !fsys.Exists(path) {
				return facts.Text("")
			}
			return w.content(o.Operands[0], s)
		} else if len(args) > 0 && args[0] != "-" {
			return nil
		}
		return c.Input
	case "curl", "wget", "fetch", "http", "https", "xh", "aria2c", "nc", "ncat", "lynx":
		w.noteDownloads(files.Downloads(c), facts.Text(argv.Downloaded), s)
		return facts.Text(argv.Downloaded)
	case "echo", "printf":
		return func(bool) string { return w.echoed(c) }
	case "yes":
		return facts.Text(cmp.Or(strings.Join(args, " "), "y") + "\n" + argv.Unknown)
	case ":", "true", "false", "set", "test", "[", "shift", "unset", "exit", "return":
		return facts.Text("")
	}
	undisturbed := w.undisturbed(c)
	return func(thorough bool) string { return printed(c, thorough, undisturbed) }
}

// undisturbed reports whether the command will find the disk as it is now.
func (w *walker) undisturbed(c *facts.Command) bool {
	return !w.Earlier.Changed && len(w.Earlier.Made) == 0 && c.Host == facts.Local
}

func printed(c *facts.Command, thorough, undisturbed bool) string {
	args := c.Rest()
	switch c.Program {
	case "pwd":
		return c.Dir + "\n"
	case "printenv":
		if len(args) == 1 && c.Getenv(args[0]) != "" {
			return c.Getenv(args[0]) + "\n"
		}
	case "mktemp":
		if o := argv.Parse(args, ""); len(c.Temp) > 0 && !o.Has("-p --tmpdir") && (len(o.Operands) == 0 || o.Has("-t")) {
			return c.Temp[0] + "/tmp." + argv.Unknown + "\n"
		}
	case "dirname", "basename", "realpath", "readlink", "which", "command", "whoami":
		return pathText(c) + "\n"
	case "ls":
		if undisturbed {
			return listing(c)
		}
	case "find", "fd":
		if search := files.ParseSearch(c); len(search.Commands) == 0 && !search.Formats {
			if thorough {
				return strings.Join(search.Matches(files.Printed), "\n")
			}
			return strings.Join(search.Sketch(), "\n")
		}
	case "git":
		if c.Host == facts.Local {
			return gitOutput(c, thorough && undisturbed)
		}
	case "ps":
		if !argv.HasFlag(args, "-p --pid --ppid -g") {
			return argv.AllProcs
		}
	case "docker":
		if argv.AnyIn(args, "ps ls images") && argv.HasFlag(args, "-q --quiet --format") && !argv.HasFlag(args, "-f --filter") && args[0] != "compose" {
			return argv.AllProcs
		}
	case "pgrep", "pidof":
		if c.SelectsWidely() {
			return argv.Processes
		}
	case "aws", "gsutil":
		if slices.Contains(args, "cat") || slices.Contains(args, "cp") && slices.Contains(args, "-") {
			return argv.Downloaded
		}
	case "lsof":
		if o := argv.Parse(args, "-i -u -c -p"); o.Has("-u") && !o.Has("-a") || argv.In(o.Value("-i"), "tcp TCP udp UDP") && len(o.Operands) == 0 {
			return argv.Processes
		}
	case "gh":
		if argv.At(args, 0) == "api" || argv.At(args, 0) == "gist" {
			return argv.Downloaded
		}
	default:
		return filtered(c, c.Input.Read(thorough))
	}
	return argv.Unknown
}

// taint returns the mark that text hands on to whatever is made from it.
func taint(text string) string {
	for _, mark := range [...]string{argv.Downloaded, argv.Processes, argv.AllProcs} {
		if strings.Contains(text, mark) {
			return mark
		}
	}
	return argv.Unknown
}

// filtered returns what a filter makes of input.
func filtered(c *facts.Command, input string) string {
	args := c.Rest()
	switch {
	case input == argv.AllProcs && argv.In(c.Program, "grep rg awk"):
		o := argv.Parse(args, "-F")
		pattern := o.Operand(0)
		if _, rest, found := strings.Cut(pattern, "/"); c.Program == "awk" {
			if pattern, _, _ = strings.Cut(rest, "/"); !found {
				return input
			}
		}
		if o.Has("-v") {
			return input
		} else if facts.PicksWidely(pattern) {
			return argv.Processes
		}
		return argv.Unknown
	case input == argv.Processes && c.Program == "grep":
		if o := argv.Parse(args, ""); !o.Has("-v") && !facts.PicksWidely(o.Operand(0)) {
			return argv.Unknown
		}
	case !argv.Known(input):
	case argv.In(c.Program, "sort uniq") && len(args) == 0:
		return input
	case c.Program == "awk" || c.Program == "cut":
		return column(c, input)
	case c.Program == "base64" && argv.HasFlag(args, "-d -D --decode"):
		if decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(input)); err == nil && argv.Known(string(decoded)) {
			return string(decoded)
		}
	case c.Program == "grep":
		o := argv.Parse(args, "")
		pattern := o.Operand(0)
		if len(o.Operands) != 1 || !o.Only("-v -E") || !o.Has("-E") && strings.ContainsAny(pattern, "|(){}+?") {
			break
		}
		if expression, err := regexp.Compile(pattern); err == nil {
			return strings.Join(slices.DeleteFunc(splitLines(input), func(line string) bool {
				return expression.MatchString(line) == o.Has("-v")
			}), "\n")
		}
	}
	return taint(input)
}

// column applies awk '{print $2}' or cut -c4-.
func column(c *facts.Command, input string) string {
	var field, offset int
	script := strings.ReplaceAll(strings.Join(c.Rest(), ""), " ", "")
	if _, err := fmt.Sscanf(script, "{print$%d}", &field); err != nil {
		if _, err = fmt.Sscanf(script, "-c%d-", &offset); err != nil || !strings.HasSuffix(script, "-") {
			return argv.Unknown
		}
	}
	lines := splitLines(input)
	for i, line := range lines {
		if lines[i] = line[min(max(offset-1, 0), len(line)):]; field > 0 {
			lines[i] = argv.At(strings.Fields(line), field-1)
		}
	}
	return strings.Join(lines, "\n")
}

// echoed returns what echo or printf prints. A NUL becomes a newline, so that it still separates names.
func (w *walker) echoed(c *facts.Command) string {
	var text string
	if c.Program == "printf" {
		text = formatted(c.Rest())
	} else {
		text = string(printf.AppendEcho(nil, marksHidden(c.Rest()), false, true))
	}
	if strings.Contains(text, "\x00") {
		w.printedNULs++
	}
	return showMarks(strings.ReplaceAll(text, "\x00", "\n"))
}

// formatted returns what printf prints, with its marks hidden.
func formatted(args []string) string {
	hasOption := argv.IsFlag(argv.At(args, 0))
	if argv.At(args, 0) == "--" {
		args, hasOption = args[1:], false
	}
	format := hideMarks(argv.At(args, 0))
	// Only a plain %s is sure to leave a mark whole.
	if !hasOption && (argv.AllKnown(args) || strings.Count(format, "%") == strings.Count(format, "%s")) {
		if text, ok := printf.Predict(format, marksHidden(argv.From(args, 1)), maxText); ok {
			return text
		}
	}
	return hideMarks(taint(strings.Join(args, "")))
}

func marksHidden(words []string) (hidden []string) {
	for _, word := range words {
		hidden = append(hidden, hideMarks(word))
	}
	return hidden
}

func pathText(c *facts.Command) string {
	o := argv.Parse(c.Rest(), "")
	switch operand := o.Operand(0); {
	case c.Program == "whoami" && c.Getenv("USER") != "":
		return c.Getenv("USER")
	case len(o.Operands) != 1 || !argv.Known(operand):
	case c.Program == "dirname":
		return path.Dir(path.Clean(operand))
	case c.Program == "basename":
		return path.Base(operand)
	case c.Program == "realpath" && o.Only("-e -m"), c.Program == "readlink" && o.Has("-f"):
		return facts.Real(facts.Abs(c.Dir, operand))
	case c.Program == "which" || c.Program == "command":
		if found := c.LookPath(operand); found != "" {
			return found
		} else if packs.Names(argv.Program(operand)) {
			return operand // the caller means to run it, wherever it is installed
		}
	}
	return argv.Unknown
}

func listing(c *facts.Command) string {
	o := argv.Parse(c.Rest(), "")
	if !o.Only("-d -1 -a -A") || !argv.Known(c.Dir) || !argv.AllKnown(o.Operands) || len(o.Operands) > 1 && !o.Has("-d") {
		return argv.Unknown
	}
	if o.Has("-d") || len(o.Operands) == 1 && !fsys.IsDir(facts.Abs(c.Dir, o.Operands[0])) {
		return strings.Join(slices.DeleteFunc(o.Operands, func(name string) bool { return !fsys.Exists(facts.Abs(c.Dir, name)) }), "\n")
	}
	var names []string
	entries, _ := os.ReadDir(facts.Abs(c.Dir, o.Operand(0)))
	for _, entry := range entries {
		if entry.Name()[0] != '.' || o.Has("-a -A") {
			names = append(names, entry.Name())
		}
	}
	return strings.Join(names, "\n")
}

func gitOutput(c *facts.Command, thorough bool) string {
	args := c.Rest()
	if !argv.Known(c.Dir) || !argv.In(argv.At(args, 0), "rev-parse branch diff ls-files status") {
		return argv.Unknown
	}
	repo, found := git.Find(c.Dir)
	if !found {
		return argv.Unknown
	}
	o := argv.Parse(args[1:], "")
	var names []string
	var err error
	switch words := strings.Join(args, " "); {
	case words == "rev-parse --show-toplevel":
		return repo.Root
	case argv.Like(strings.TrimPrefix(words, "rev-parse "), "--git-dir --absolute-git-dir --git-common-dir"):
		return repo.GitDir
	case len(args) == 3 && args[1] == "--git-path":
		return repo.GitDir + "/" + args[2]
	case !thorough || len(o.Operands) > 0 && words != "diff --name-only HEAD" || c.Dir != repo.Root:
		return argv.Unknown
	case args[0] == "diff" && o.Has("--name-only") && o.Only("--name-only -z"), args[0] == "ls-files" && o.Has("-m --modified"):
		names, err = repo.Edited(func(string) bool { return true })
	case args[0] == "ls-files" && o.Has("-o --others") && !o.Has("-i --ignored"):
		names, err = repo.Untracked()
	case args[0] == "status" && o.Has("-s --short --porcelain"):
		names, err = shortStatus(repo)
	case args[0] == "ls-files" && o.Only("-z"):
		var index *git.Index
		if index, err = repo.Index(); err == nil {
			names = index.Names()
		}
	}
	if err != nil || len(names) == 0 {
		return argv.Unknown
	}
	return strings.Join(names, "\n")
}

func shortStatus(repo git.Repo) (lines []string, err error) {
	edited, err := repo.Edited(func(string) bool { return true })
	untracked, other := repo.Untracked()
	for _, name := range edited {
		lines = append(lines, " M "+name)
	}
	for _, name := range untracked {
		lines = append(lines, "?? "+name)
	}
	return lines, errors.Join(err, other)
}
