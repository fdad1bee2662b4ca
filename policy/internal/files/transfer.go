package files

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

func (l *list) archiving(c *facts.Command) bool {
	args := c.Rest()
	switch c.Program {
	case "tar":
		l.tar(args)
	case "zip":
		if at := slices.Index(args, "-x"); at >= 0 {
			args = args[:at]
		}
		o := argv.Parse(args, "-P")
		l.add(Edit, o.Operand(0))
		l.add(Copy, argv.From(o.Operands, 1)...)
	case "unzip":
		if o := argv.Parse(args, "-d -P"); !o.Has("-l -t -p -v -Z") && len(o.Operands) > 0 {
			l.add(Fill, cmp.Or(o.Value("-d"), "."))
		}
	case "7z", "7za", "7zz":
		if o := argv.Parse(args, "-o -p -x"); o.Operand(0) == "a" {
			l.add(Edit, o.Operand(1))
			l.add(Copy, argv.From(o.Operands, 2)...)
		} else if argv.In(o.Operand(0), "x e") {
			l.add(Fill, cmp.Or(o.Value("-o"), "."))
		}
	case "zstd", "lz4", "age", "gpg":
		o := argv.Parse(args, "-o -r -i --output --recipient")
		if l.add(Overwrite, o.Value("-o --output")); !o.Has("--import --verify") {
			l.add(Read, o.Operands...)
		}
	case "gzip", "gunzip", "bzip2", "bunzip2", "xz", "unxz":
		if o := argv.Parse(args, "-S -T"); o.Has("-c --stdout") {
			l.add(Read, o.Operands...)
		} else if !o.Has("-t -l --test --list") {
			l.add(Edit, o.Operands...)
		}
	default:
		return false
	}
	return true
}

func (l *list) tar(args []string) {
	if len(args) > 0 && !argv.IsFlag(args[0]) {
		args = append([]string{"-" + args[0]}, args[1:]...)
	}
	o := argv.Parse(args, "-f -C -T -X -I --file --directory --exclude --files-from --strip-components")
	dir := o.Value("-C --directory")
	switch {
	case o.Has("-c -r -u --create --append --update"):
		l.add(Overwrite, o.Value("-f --file"))
		for _, name := range o.Operands {
			if dir != "" && !path.IsAbs(name) {
				name = dir + "/" + name
			}
			if l.add(Copy, name); o.Has("--remove-files") {
				l.add(Move, name)
			}
		}
	case o.Has("-x --extract --get") && !o.Has("-O --to-stdout"):
		l.add(Fill, cmp.Or(dir, "."))
	}
}

// CurlFlags lists the flags of curl that take a value.
const CurlFlags = "-o -d -F -T -H -X -u -A -e -b -c -m -w -x -K -D -E --output --output-dir --data --data-binary --data-urlencode " +
	"--json --form --upload-file --header --request --user --max-time --retry --url --proto --data-raw --oauth2-bearer --cacert --unix-socket"

// Downloads returns the files to which curl or wget saves what it fetches.
func Downloads(c *facts.Command) []string {
	var o argv.Options
	var named []string
	var byURL bool
	switch c.Program {
	case "curl":
		o = argv.Parse(c.Rest(), CurlFlags)
		named, byURL = o.Values("-o --output"), o.Has("-O --remote-name")
	case "wget":
		o = argv.Parse(c.Rest(), "-O -P -o -T -t -U --output-document --directory-prefix --header --post-file --post-data")
		named = o.Values("-O --output-document")
		byURL = len(named) == 0 && !o.Has("--spider")
	}
	for _, url := range o.Operands {
		if byURL {
			named = append(named, path.Join(o.Value("-P --directory-prefix --output-dir"), path.Base(url)))
		}
	}
	return slices.DeleteFunc(named, func(name string) bool { return name == "-" || name == "/dev/null" })
}

func (l *list) transferring(c *facts.Command) bool {
	args := c.Rest()
	switch c.Program {
	case "curl", "wget", "http", "https", "xh":
		l.add(Overwrite, Downloads(c)...)
		o := argv.Parse(args, CurlFlags+" --post-file --body-file")
		l.add(Read, o.Values("--upload-file --post-file --body-file")...)
		if c.Program == "curl" {
			l.add(Read, o.Values("-T")...)
		}
		for _, url := range o.Operands {
			if file, ok := strings.CutPrefix(url, "file://"); ok {
				l.add(Read, file)
			}
		}
		for _, value := range append(o.Values("-d -F --data --data-binary --data-urlencode --json --form"), o.Operands...) {
			if at := strings.IndexAny(value, "@<"); at >= 0 && !strings.ContainsAny(value[:at], " :/") {
				file, _, _ := strings.Cut(value[at+1:], ";")
				l.add(Read, file)
			}
		}
	case "scp", "rsync":
		l.sync(c)
	case "gh":
		if rest, ok := argv.Subcommand(args, "gist create"); ok {
			l.add(Read, argv.Parse(rest, "-d -f --desc --filename").Operands...)
		}
		l.add(Read, argv.Parse(args, "--body-file").Values("--body-file")...)
	case "aws", "gsutil":
		if rest, ok := argv.Subcommand(args, "** cp|sync|mv"); ok {
			l.add(Copy, argv.Parse(rest, "").Operand(0))
		}
	case "docker", "kubectl":
		if rest, ok := argv.Subcommand(args, "cp"); ok && !IsRemote(argv.Parse(rest, "").Operand(0)) {
			l.add(Copy, argv.Parse(rest, "").Operand(0))
		}
		for _, source := range argv.Parse(args, "--from-file --from-env-file").Values("--from-file --from-env-file") {
			l.add(Copy, source[strings.LastIndexByte(source, '=')+1:])
		}
	case "git":
		l.git(args)
	default:
		return false
	}
	return true
}

func (l *list) git(args []string) {
	if len(args) == 0 {
		return
	}
	switch args[0] {
	case "diff":
		if o := argv.Parse(args[1:], ""); o.Has("--no-index") {
			l.add(Read, o.Operands...)
		}
	case "clone":
		o := argv.Parse(args[1:], "-b -o -c -j --branch --depth --origin --config --filter --reference")
		if len(o.Operands) == 1 {
			l.add(Create, strings.TrimSuffix(path.Base(o.Operand(0)), ".git"))
		}
		l.add(Create, o.Operand(1))
	case "archive":
		l.add(Overwrite, argv.Parse(args[1:], "-o --output").Value("-o --output"))
	case "config":
		if o := argv.Parse(args[1:], "-f --file"); len(o.Operands) > 1 && !o.Has("--get --get-all --get-regexp") && o.Operand(0) != "get" {
			l.add(Edit, o.Value("-f --file"))
		}
	case "init":
		l.add(Create, argv.Parse(args[1:], "-b --initial-branch --template").Operand(0))
	}
}

// IsRemote reports whether an operand of scp or rsync names another machine.
func IsRemote(operand string) bool {
	host, _, found := strings.Cut(operand, ":")
	return found && len(host) > 1 && !strings.Contains(host, "/")
}

// RemotePath returns the path in an operand that names another machine.
func RemotePath(operand string) string {
	if _, address, isURL := strings.Cut(operand, "://"); isURL {
		_, path, _ := strings.Cut(address, "/")
		return "/" + path
	}
	_, path, _ := strings.Cut(operand, ":")
	return path
}

// SyncOptions reads the arguments of rsync or scp.
func SyncOptions(c *facts.Command) argv.Options {
	if c.Program == "scp" {
		return argv.Parse(c.Rest(), "-c -D -F -i -J -l -o -P -S -X")
	}
	return argv.Parse(c.Rest(), "-e -f --rsh --exclude --include --filter --exclude-from --files-from "+
		"--chown --rsync-path --usermap --groupmap --out-format")
}

// SyncDeletes lists the flags with which rsync removes files at its destination.
const SyncDeletes = "--delete --del --delete-before --delete-after --delete-during --delete-delay --delete-excluded"

func (l *list) sync(c *facts.Command) {
	o := SyncOptions(c)
	if len(o.Operands) < 2 || o.Has("-n --dry-run") {
		return
	}
	sources, destination := o.Operands[:len(o.Operands)-1], o.Operands[len(o.Operands)-1]
	l.add(Copy, slices.DeleteFunc(slices.Clone(sources), IsRemote)...)
	if IsRemote(destination) {
		return
	}
	l.add(Fill, destination)
	source := sources[0]
	if !o.Has(SyncDeletes) || len(sources) > 1 || !argv.Known(source) || !strings.HasSuffix(source, "/") && source != "." {
		return
	}
	entries, _ := os.ReadDir(facts.Abs(c.Dir, destination))
	for _, entry := range entries {
		name := entry.Name()
		excluded := slices.ContainsFunc(o.Values("--exclude"), func(pattern string) bool { return argv.Glob(strings.Trim(pattern, "/"), name) })
		if !excluded && !fsys.Exists(facts.Abs(c.Dir, source+"/"+name)) {
			l.add(RemoveTree, destination+"/"+name)
		}
	}
}

// installing finds where a tool is told to put things.
func (l *list) installing(c *facts.Command) bool {
	args := c.Rest()
	switch c.Program {
	case "venv", "virtualenv":
		l.add(Fill, argv.Parse(args, "-p --python --prompt").Operands...)
	case "pip":
		if rest, ok := argv.Subcommand(args, "install"); ok {
			l.add(Fill, argv.Parse(rest, "-t --target --prefix").Values("-t --target --prefix")...)
		}
	case "npm":
		if _, ok := argv.Subcommand(args, "install|i|ci"); ok {
			l.add(Fill, argv.Parse(args, "--prefix").Value("--prefix"))
		}
	case "make":
		for _, arg := range args {
			if name, dir, _ := strings.Cut(arg, "="); argv.In(name, "PREFIX prefix") && slices.Contains(args, "install") &&
				!slices.ContainsFunc(args, func(other string) bool { return strings.HasPrefix(other, "DESTDIR=") }) {
				l.add(Fill, dir)
			}
		}
	case "prettier":
		if o := argv.Parse(args, "--config --ignore-path"); o.Has("-w --write") {
			l.add(Edit, slices.DeleteFunc(o.Operands, func(path string) bool { return c.Zone(c.Entry(path)) != facts.Outside })...)
		}
	case "split", "csplit":
		o := argv.Parse(args, "-l -b -n -a -C")
		l.add(Read, o.Operand(0))
		l.add(Create, o.Operand(1))
	default:
		return false
	}
	return true
}
