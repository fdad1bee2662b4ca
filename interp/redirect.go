//go:build unix

package interp

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
	"mvdan.cc/sh/v3/syntax"

	"gsh/interp/internal/files"
	"gsh/interp/internal/tree"
)

// maxDescriptor bounds the numbers that a script may use.
const maxDescriptor = 1 << 16

// displaced is what a redirection replaced.
type displaced struct {
	number int
	file   *files.File
}

// commit makes permanent the redirections since mark, a length of sh.displaced.
func (sh *shell) commit(mark int) {
	for ; len(sh.displaced) > mark; sh.displaced = sh.displaced[:len(sh.displaced)-1] {
		sh.displaced[len(sh.displaced)-1].file.Release()
	}
}

// settle is commit for a shell's last command. The guard explains itself on the
// process's standard error, which in a job follows the job's own.
func (sh *shell) settle(mark int) {
	if sh.commit(mark); !sh.root || !sh.proc.stderr.Closed() || sh.files.Get(2) == nil {
		return
	}
	if fd, err := sh.files.Get(2).FD(); err == nil {
		_ = unix.Dup2(fd, 2) // both are valid
	}
}

// restore undoes the redirections since mark.
func (sh *shell) restore(mark int) {
	for ; len(sh.displaced) > mark; sh.displaced = sh.displaced[:len(sh.displaced)-1] {
		d := sh.displaced[len(sh.displaced)-1]
		sh.files.Set(d.number, d.file)
	}
}

// expire closes the process substitutions made since mark.
func (sh *shell) expire(mark int) {
	for len(sh.expiring) > mark {
		sh.files.Set(sh.expiring[len(sh.expiring)-1], nil)
		sh.expiring = sh.expiring[:len(sh.expiring)-1]
	}
}

func (sh *shell) replace(number int, file *files.File) {
	sh.displaced = append(sh.displaced, displaced{number, sh.files.Swap(number, file)})
}

func (sh *shell) redirect(redirects []*tree.Redirect) bool {
	for _, r := range redirects {
		if err := sh.redirectOne(r); err != nil {
			if !errors.Is(err, errRefused) {
				sh.warn("%v", err)
			}
			return false
		}
	}
	return true
}

func badDescriptor(name any) error { return fmt.Errorf("%v: Bad file descriptor", name) }

func (sh *shell) redirectOne(r *tree.Redirect) error {
	if limit, limited := sh.limits.m[unix.RLIMIT_NOFILE]; r.FD < 0 || r.FD >= maxDescriptor || limited && uint64(r.FD) >= limit.Cur {
		return badDescriptor(r.FD)
	}
	switch {
	case r.Document != nil:
		return sh.install(r, files.NewDocument(sh.text(r.Document)))
	case r.Operator == syntax.WordHdoc:
		return sh.install(r, files.NewDocument(sh.text(r.Target)+"\n"))
	}
	target := r.Target.Value
	if sh.options[optPosix] && !sh.interactive {
		target = sh.text(r.Target)
	} else if !r.Target.Constant {
		fields := sh.fields(r.Target)
		if len(fields) != 1 {
			return fmt.Errorf("%s: ambiguous redirect", r.Target.Text)
		}
		target = fields[0]
	}
	operator := r.Operator
	if operator == syntax.DplIn || operator == syntax.DplOut {
		if target == "" || strings.Trim(strings.TrimSuffix(target, "-"), "0123456789") == "" {
			return sh.duplicate(r, target)
		}
		if operator == syntax.DplIn || r.FD != 1 || r.Variable != "" {
			return fmt.Errorf("%s: ambiguous redirect", target)
		}
		operator = syntax.RdrAll
	}
	if sh.restricted && operator != syntax.RdrIn {
		return fmt.Errorf("%s: restricted: cannot redirect output", target)
	}
	file, err := sh.openFor(operator, target)
	if errors.Is(err, errRefused) {
		return err
	} else if err != nil {
		return fmt.Errorf("%s: %s", target, describe(err))
	}
	if operator == syntax.RdrAll || operator == syntax.AppAll {
		sh.replace(2, file.Retain())
	}
	return sh.install(r, file)
}

func (sh *shell) install(r *tree.Redirect, file *files.File) error {
	if r.Variable == "" {
		sh.replace(r.FD, file)
		return nil
	}
	number := sh.files.Free(10, 1)
	if !sh.setReference(r.Variable, strconv.Itoa(number)) {
		file.Release()
		return fmt.Errorf("%s: cannot assign fd to variable", r.Variable)
	}
	if sh.options[optVarredirClose] {
		sh.replace(number, file)
	} else {
		sh.files.Set(number, file)
	}
	return nil
}

// duplicate is n>&m, n>&m- and n>&-.
func (sh *shell) duplicate(r *tree.Redirect, target string) error {
	if target == "-" {
		number := r.FD
		if r.Variable != "" {
			var err error
			if number, err = strconv.Atoi(sh.text(tree.NewWord("${" + r.Variable + "-}"))); err != nil {
				return fmt.Errorf("%s: ambiguous redirect", r.Variable)
			}
		}
		sh.replace(number, nil)
		return nil
	}
	digits, moves := strings.CutSuffix(target, "-")
	from, err := strconv.Atoi(digits)
	if err == nil && from == r.FD && r.Variable == "" {
		return nil
	}
	file := sh.files.Get(from)
	if err != nil || file == nil {
		return badDescriptor(strings.TrimSuffix(r.Target.Text, "-"))
	}
	if err = sh.install(r, file.Retain()); moves {
		sh.files.Set(from, nil)
		sh.noteClosed(from)
	}
	return err
}

func (sh *shell) openFor(operator syntax.RedirOperator, name string) (*files.File, error) {
	flag := unix.O_WRONLY | unix.O_CREAT | unix.O_TRUNC
	switch operator {
	case syntax.RdrIn:
		flag = unix.O_RDONLY
	case syntax.RdrInOut:
		flag = unix.O_RDWR | unix.O_CREAT
	case syntax.AppOut, syntax.AppAll:
		flag = unix.O_WRONLY | unix.O_CREAT | unix.O_APPEND
	case syntax.RdrOut, syntax.RdrAll:
		if _, own := descriptorNamed(name); own || !sh.options[optNoclobber] {
			break
		}
		if status, err := sh.stat(name); err != nil {
			flag |= unix.O_EXCL
		} else if status.Mode&unix.S_IFMT == unix.S_IFREG {
			return nil, errors.New("cannot overwrite existing file")
		}
	}
	return sh.open(name, flag)
}

// descriptorNamed recognises the paths that stand for the shell's descriptors.
func descriptorNamed(name string) (number int, ok bool) {
	if !strings.HasPrefix(name, "/dev/") && !strings.HasPrefix(name, "/proc/self/fd/") {
		return 0, false
	}
	if number = slices.Index([]string{"/dev/stdin", "/dev/stdout", "/dev/stderr"}, name); number >= 0 {
		return number, true
	}
	number, err := strconv.Atoi(strings.TrimPrefix(strings.TrimPrefix(name, "/dev/fd/"), "/proc/self/fd/"))
	return number, err == nil
}

// open is the only way in which a script's files are opened.
func (sh *shell) open(name string, flag int) (*files.File, error) {
	return sh.openGuarded(name, flag, false)
}

func (sh *shell) openGuarded(name string, flag int, source bool) (*files.File, error) {
	if number, own := descriptorNamed(name); own {
		if file := sh.files.Get(number); file != nil {
			return file.Reopen(flag), nil
		}
		return nil, unix.ENOENT
	}
	if name == "" {
		return nil, unix.ENOENT
	}
	if guard := sh.proc.config.Guard; guard != nil && name != os.DevNull {
		sh.checkHalt()
		given, err := guard.Open(File{Path: name, Dir: sh.physicalDir(), Flag: flag, Source: source, Startup: sh.startup})
		if err != nil {
			return nil, sh.refused(err)
		}
		if given != nil {
			defer given.Close()
			return adopt(unix.FcntlInt(given.Fd(), unix.F_DUPFD_CLOEXEC, 3))
		}
	}
	if strings.HasPrefix(name, "/dev/tcp/") || strings.HasPrefix(name, "/dev/udp/") {
		if host, port, ok := strings.Cut(name[len("/dev/tcp/"):], "/"); ok {
			return adopt(connect(name[5:8], host, port))
		}
	}
	mode, creates := uint32(0o666), false
	if sh.umask >= 0 && flag&unix.O_CREAT != 0 {
		mode, creates = mode&^uint32(sh.umask), unix.Access(sh.locate(name), unix.F_OK) != nil
	}
	for {
		fd, err := sh.openPath(sh.locate(name), flag|unix.O_CLOEXEC, mode)
		if err == nil && creates {
			_ = unix.Fchmod(fd, mode) // undoes the process's own umask, where the file system allows
		}
		if !errors.Is(err, unix.EINTR) {
			return adopt(fd, err)
		}
	}
}

// openPath lets a signal end the wait for the other end of a FIFO.
func (sh *shell) openPath(name string, flag int, mode uint32) (int, error) {
	var status unix.Stat_t
	if sh.root && !sh.signallable() || unix.Stat(name, &status) != nil || status.Mode&unix.S_IFMT != unix.S_IFIFO {
		return unix.Open(name, flag, mode)
	}
	var fd int
	var err error
	sh.aside(func() { fd, err = unix.Open(name, flag, mode) })
	return fd, err
}

func adopt(fd int, err error) (*files.File, error) {
	if err != nil {
		return nil, err
	}
	return files.New(fd, files.Opened), nil
}

// locate returns the path by which this process reaches one of the script's.
func (sh *shell) locate(name string) string {
	if sh.base == "" || name == "" || name[0] == '/' {
		return name
	}
	return sh.base + name
}

// reach is locate for a path that may name one of the shell's descriptors.
func (sh *shell) reach(name string) string {
	number, own := descriptorNamed(name)
	if !own {
		return sh.locate(name)
	}
	if file := sh.files.Get(number); file != nil {
		if fd, err := file.FD(); err == nil {
			return "/dev/fd/" + strconv.Itoa(fd)
		}
	}
	return ""
}

func (sh *shell) stat(name string) (status unix.Stat_t, err error) {
	err = unix.Stat(sh.reach(name), &status)
	return status, err
}

func (sh *shell) isDir(name string) bool {
	status, err := sh.stat(name)
	return err == nil && status.Mode&unix.S_IFMT == unix.S_IFDIR
}

// isFile reports whether name exists and is no directory.
func (sh *shell) isFile(name string) bool {
	status, err := sh.stat(name)
	return err == nil && status.Mode&unix.S_IFMT != unix.S_IFDIR
}

func (sh *shell) physicalDir() string {
	if sh.base != "" {
		return path.Clean(sh.base)
	}
	if dir, err := syscall.Getwd(); err == nil {
		return dir
	}
	return sh.dir
}
