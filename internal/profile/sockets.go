package profile

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"gsh/internal/sys/fsys"
)

const runFolder = "/run"

// socketVariables lead to servers on the host. Programs do better without them
// than with one that leads nowhere.
var socketVariables = [...]string{
	"SSH_AUTH_SOCK", "SSH_AGENT_PID", "GPG_AGENT_INFO", "DBUS_SESSION_BUS_ADDRESS", "DOCKER_HOST", "CONTAINER_HOST",
	"TMUX", "TMUX_PANE", "STY", "ZELLIJ", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "SWAYSOCK", "I3SOCK", "WSL_INTEROP",
	"NVIM", "VSCODE_IPC_HOOK_CLI", "VSCODE_GIT_IPC_HANDLE", "KITTY_LISTEN_ON", "WEZTERM_UNIX_SOCKET", "CLAUDE_CODE_MESSAGING_SOCKET",
}

// LeadsToSocket reports whether a variable is hidden for that reason, and holds no secret.
func LeadsToSocket(name string) bool { return slices.Contains(socketVariables[:], name) }

// hideSockets names the usual places of the host's sockets. The sandbox finds
// the others by itself, if they are there when the call starts.
func (b *builder) hideSockets() {
	for _, path := range b.box.Sockets {
		b.Sockets = append(b.Sockets, fsys.RealPath(path))
	}
	// An agent that runs outside may keep a server in its folder, which would run anything for the one in here.
	staysClosed := func(path string) bool { return b.landmarks.IsBroad(path) || slices.Contains(b.StateFolders, path) }
	b.Sockets = append(b.Sockets, slices.DeleteFunc(slices.Clone(b.opened), staysClosed)...)
	var closed []string
	for _, name := range socketVariables {
		if path := b.socketIn(name); path != "" && b.passes(name) {
			b.Sockets = append(b.Sockets, path)
		} else if path != "" {
			closed = append(closed, path)
		}
	}
	if runtime.GOOS != "linux" {
		return
	}
	// Without these, a user who is not in /etc/passwd has no name.
	for _, path := range [...]string{"/run/systemd/userdb", "/var/lib/sss/pipes/nss"} {
		if canRead(path) {
			b.Sockets = append(b.Sockets, path)
		}
	}
	closed = append(closed, runFolder, b.variablePath("XDG_RUNTIME_DIR"), "/tmp/.X11-unix", "/tmp/tmux-"+strconv.Itoa(os.Getuid()))
	for _, name := range [...]string{".docker/run", ".docker/desktop", ".colima", ".lima"} {
		if found, there := b.listings.find(b.User.Home, name); there {
			closed = append(closed, found.target)
		}
	}
	for _, path := range closed {
		if path != "" && !fsys.WithinAny(path, b.Sockets) && (path == runFolder || !b.landmarks.IsBroad(path)) && !slices.Contains(b.Writable, path) {
			addOnce(&b.SocketPlaces, path)
		}
	}
	b.keepRunUsable()
}

// socketIn returns the real path of the socket that a variable leads to, or "".
func (b *builder) socketIn(name string) string {
	value := b.Env.Get(name)
	switch {
	case value == "" || name == "XAUTHORITY":
		return ""
	case name == "DISPLAY":
		return "/tmp/.X11-unix"
	}
	for _, scheme := range [...]string{"unix://", "unix:path=", "unix:"} {
		value = strings.TrimPrefix(value, scheme)
	}
	if value, _, _ = strings.Cut(value, ","); !filepath.IsAbs(value) {
		return ""
	}
	return fsys.RealPath(value)
}

// keepRunUsable leaves in /run the programs and settings that some systems keep there.
func (b *builder) keepRunUsable() {
	keep := func(path string) {
		if fsys.WithinAny(path, b.SocketPlaces) && !slices.Contains(b.SocketPlaces, path) && !b.writable(path) {
			addOnce(&b.Readable, path)
		}
	}
	for _, name := range [...]string{"current-system", "booted-system", "opengl-driver", "wrappers", "media"} {
		if found, there := b.listings.find(runFolder, name); there {
			keep(found.path)
		}
	}
	if found, there := findBelow("/etc", "resolv.conf"); there {
		keep(found.target)
	}
	for _, dir := range append(filepath.SplitList(b.Env.Get("PATH")), b.Dir) {
		if fsys.WithinAny(dir, b.SocketPlaces) {
			// As in fnm's /run/user/1000/fnm_multishells/LINK/bin.
			for fsys.RealPath(filepath.Dir(dir)) != filepath.Dir(dir) {
				dir = filepath.Dir(dir)
			}
			keep(filepath.Clean(dir))
		}
	}
}
