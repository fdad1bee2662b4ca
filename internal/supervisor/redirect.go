//go:build unix

package supervisor

import (
	"errors"
	"io"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
	"gsh/policy"
	"gsh/sandbox"
)

const notGranted = -1

// openGranted opens a file on the shell's behalf, if the grant covers it.
func (g *guard) openGranted(grant policy.Grant, path string, flag int) (int, error) {
	reads, writes := flag&unix.O_ACCMODE != os.O_WRONLY, flag&unix.O_ACCMODE != os.O_RDONLY
	if len(grant.Read)+len(grant.Write)+len(grant.Dirs) == 0 || !g.here.Config.Sandbox.Enabled {
		return notGranted, nil
	}
	path = fsys.RealPath(path)
	within := func(dir string) bool { return fsys.Within(path, dir) }
	named := slices.ContainsFunc(grant.Write, within) || !writes && slices.ContainsFunc(grant.Read, within)
	if !named && (!writes || !g.isInOpenedFolder(grant, path)) {
		return notGranted, nil
	}
	flag &= unix.O_ACCMODE | os.O_CREATE | os.O_TRUNC | os.O_APPEND | os.O_EXCL
	// A link swapped in since the approval must not redirect it.
	fd, err := fsys.OpenNoLinks(path, flag)
	if err != nil {
		return notGranted, &os.PathError{Op: "open", Path: path, Err: err}
	}
	_ = unix.SetNonblock(fd, false) // programs expect a redirection to block
	file := os.NewFile(uintptr(fd), path)
	// A folder's descriptor would lead out of the sandbox.
	if info, err := file.Stat(); err != nil || info.IsDir() {
		file.Close()
		return notGranted, errors.New(path + " is a directory")
	}
	if reads && !writes {
		fd, err := throughPipe(func(to io.Writer) {
			defer file.Close()
			fsys.AwaitWriter(file)
			_, _ = io.Copy(to, file) // the reader may stop early
		})
		if err != nil {
			file.Close()
		}
		return fd, err
	}
	defer file.Close()
	return unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
}

// isInOpenedFolder leaves out what stays hidden or protected there.
func (g *guard) isInOpenedFolder(grant policy.Grant, path string) bool {
	if !fsys.WithinAny(path, grant.Dirs) {
		return false
	}
	wider, _, err := g.buildProfile(launch{grant: policy.Grant{Dirs: grant.Dirs}})
	return err == nil && wider.Access(path) == sandbox.Writable
}

// openStandIn gives the shell a stand-in for a tool's settings, where no mount can show it.
func (g *guard) openStandIn(path string) int {
	if g.backend == sandbox.Namespaces || g.backend == sandbox.Off {
		return notGranted
	}
	path = fsys.RealPath(path)
	standIn, found := g.decider.Load().SettingsStandIn(path)
	if !found || slices.Contains(g.profile.Needed, path) {
		return notGranted
	}
	fd, err := throughPipe(func(to io.Writer) { _, _ = io.WriteString(to, standIn.Content) })
	if err != nil {
		return notGranted // the shell's own attempt then fails in the usual way
	}
	return fd
}

// throughPipe gives the content alone. A file's own descriptor could be
// opened again for writing, through /proc.
func throughPipe(write func(to io.Writer)) (int, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return notGranted, err
	}
	defer reader.Close()
	go func() {
		defer writer.Close()
		write(writer)
	}()
	return unix.FcntlInt(reader.Fd(), unix.F_DUPFD_CLOEXEC, 0)
}
