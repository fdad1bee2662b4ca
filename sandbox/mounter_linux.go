package sandbox

import (
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"gsh/sandbox/internal/spawn"
)

// mounter adds steps that arrange files and mounts to a plan, which must have
// entered a mount namespace of its own by then.
type mounter struct{ *spawn.Plan }

var (
	noDevices = unix.MountAttr{Attr_set: unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV}
	readOnly  = unix.MountAttr{Attr_set: unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV | unix.MOUNT_ATTR_RDONLY}
)

func workingDir() spawn.Arg { return spawn.Int(int(unix.AT_FDCWD)) }

func (m mounter) mount(what, source, target, kind string, flags uintptr, options string) *spawn.Step {
	return m.Call(what, unix.SYS_MOUNT, spawn.Text(source), spawn.Text(target), spawn.Text(kind), spawn.Int(flags), spawn.Text(options))
}

func (m mounter) tmpfs(target, options string) {
	m.mount("mount a tmpfs", "tmpfs", target, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, options)
}

func (m mounter) bind(source, target string) *spawn.Step {
	return m.mount("mount "+target, source, target, "", unix.MS_BIND|unix.MS_REC, "")
}

func (m mounter) move(source, target string) *spawn.Step {
	return m.mount("mount "+target, source, target, "", unix.MS_MOVE, "")
}

func (m mounter) unmount(target string) *spawn.Step {
	return m.Call("unmount "+target, unix.SYS_UMOUNT2, spawn.Text(target), spawn.Int(unix.MNT_DETACH))
}

func (m mounter) setAttributes(path string, flags int, attributes unix.MountAttr) *spawn.Step {
	return m.Call("restrict "+path, unix.SYS_MOUNT_SETATTR,
		workingDir(), spawn.Text(path), spawn.Int(flags), spawn.Pointer(&attributes), spawn.Int(unsafe.Sizeof(attributes)))
}

// detachedCopy copies the mounts at path, for attach. It follows no symbolic
// link, since a running job may have put one in the way. A path that has gone
// in the meantime is left out.
func (m mounter) detachedCopy(path string, attributes unix.MountAttr) *spawn.Step {
	what := "mount " + path
	how := &unix.OpenHow{Flags: unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	opened := m.Call(what, unix.SYS_OPENAT2, workingDir(), spawn.Text(path), spawn.Pointer(how), spawn.Int(unsafe.Sizeof(*how))).Ignore(unix.ENOENT)
	const whole = unix.AT_EMPTY_PATH | unix.AT_RECURSIVE
	tree := m.Call(what, unix.SYS_OPEN_TREE, opened.Result(), spawn.Text(""), spawn.Int(whole|unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC))
	m.Call(what, unix.SYS_CLOSE, opened.Result())
	m.Call(what, unix.SYS_MOUNT_SETATTR, tree.Result(), spawn.Text(""), spawn.Int(whole), spawn.Pointer(&attributes), spawn.Int(unsafe.Sizeof(attributes)))
	return tree
}

// overlayOptions returns the options that mount a layer.
func overlayOptions(layer Layer) string {
	escape := strings.NewReplacer(`\`, `\\`, `:`, `\:`, `,`, `\,`).Replace
	// Without volatile, unmounting would flush the whole filesystem to disk.
	return "lowerdir=" + escape(layer.Path) + ",upperdir=" + escape(layer.Upper) + ",workdir=" + escape(layer.Work) + ",userxattr,volatile"
}

// overlay mounts a layer on target.
func (m mounter) overlay(layer Layer, target string) *spawn.Step {
	return m.mount("put a layer on "+layer.Path, "overlay", target, "overlay", unix.MS_NOSUID|unix.MS_NODEV, overlayOptions(layer))
}

// detachedOverlay is like detachedCopy, for a layer.
func (m mounter) detachedOverlay(layer Layer) *spawn.Step {
	m.overlay(layer, staged(callFolder))
	tree := m.detachedCopy(staged(callFolder), noDevices)
	m.unmount(staged(callFolder))
	return tree
}

func (m mounter) attach(tree *spawn.Step, target string) {
	what := "mount " + target
	m.Call(what, unix.SYS_MOVE_MOUNT, tree.Result(), spawn.Text(""), workingDir(), spawn.Text(target), spawn.Int(unix.MOVE_MOUNT_F_EMPTY_PATH)).Ignore(unix.ENOENT)
}

func (m mounter) mkdir(path string, mode int) {
	m.Call("create "+path, unix.SYS_MKDIRAT, workingDir(), spawn.Text(path), spawn.Int(mode)).Ignore(unix.EEXIST)
}

func (m mounter) touch(path string) {
	m.Call("create "+path, unix.SYS_MKNODAT, workingDir(), spawn.Text(path), spawn.Int(unix.S_IFREG|0o444)).Ignore(unix.EEXIST)
}

func (m mounter) symlink(target, path string) {
	m.Call("create "+path, unix.SYS_SYMLINKAT, spawn.Text(target), workingDir(), spawn.Text(path))
}

func (m mounter) writeFile(path, content string) {
	what := "create " + path
	file := m.Call(what, unix.SYS_OPENAT, workingDir(), spawn.Text(path), spawn.Int(unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL), spawn.Int(0o444))
	m.Call(what, unix.SYS_WRITE, file.Result(), spawn.Text(content), spawn.Int(len(content)))
	m.Call(what, unix.SYS_CLOSE, file.Result())
}

// placeholder makes something to mount on at path, in the tmpfs at root.
func (m mounter) placeholder(root, path string, folder bool) {
	if parent := filepath.Dir(path); len(parent) > len(root) {
		m.placeholder(root, parent, true)
	}
	if folder {
		m.mkdir(path, 0o755)
	} else {
		m.touch(path)
	}
}
