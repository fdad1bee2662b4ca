package sandbox

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gsh/internal/sys/fsys"
)

func TestOnlyWritablePathsChange(t *testing.T) {
	s := newSite(t, Namespaces)
	s.put("outside/file", "old")
	s.expect("echo new >file; cat file ../outside/file", "new\nold")
	s.refused("echo new >../outside/file", "mkdir ../outside/new", "chmod 600 ../outside/file", "ln ../outside/file link",
		"test -w /dev", "test -e /dev/kmsg", "test -w /proc/sys/kernel/core_pattern")
	s.expect("echo a >/dev/null && echo b >/dev/stdout && echo c >/dev/shm/c && echo d >$XDG_RUNTIME_DIR/d", "b")
	s.expect("cat /dev/shm/c $XDG_RUNTIME_DIR/d", "c\nd")
}

func TestProtectedPathsAndTheirParentsStay(t *testing.T) {
	s := newSite(t, Namespaces)
	s.put("work/a/b/config", "old")
	s.must(os.Symlink("a", s.path("work/link")))
	s.profile.Protected = s.paths("work/a/b/config", "work/link", "work/absent")
	s.refused("echo new >a/b/config", "rm a/b/config", "mv file a/b/config", "mv a/b a/c", "mv a c", "rm link")
	s.expect("ln file a/b/same-mount && ls -A", "a\nfile\nlink")

	// A file that the host replaces is protected again in the next call.
	s.put("work/a/b/next", "next")
	s.must(os.Rename(s.path("work/a/b/next"), s.path("work/a/b/config")))
	s.refused("echo new >a/b/config")
}

func TestHiddenPaths(t *testing.T) {
	s := newSite(t, Namespaces)
	for _, name := range []string{"keys/private", "keys/sub/public", "work/vault/key", "work/token", "work/.env"} {
		s.put(name, name+"\n")
	}
	s.profile.Hidden = append(s.profile.Hidden, s.paths("keys", "work/vault", "work/token")...)
	s.profile.Readable = s.paths("keys/sub/public")
	s.profile.StandIns = []StandIn{{Path: s.path("work/.env"), Content: "KEY=\n"}}
	s.expect("cat ../keys/private ../keys/sub/public vault/key token .env 2>/dev/null", "keys/sub/public\nKEY=")
	s.refused("echo x >token", "echo x >.env", "echo x >vault/new", "echo x >../keys/new", "mv vault open", "ls ../state/*.sock")
}

func TestWritableRootKeepsItsExceptions(t *testing.T) {
	s := newSite(t, Namespaces)
	s.put("outside/config", "old")
	s.profile.Writable, s.profile.Protected = []string{"/"}, s.paths("outside/config")
	s.expect("echo new >../outside/file; cat ../outside/file", "new")
	s.refused("echo new >../outside/config", "mv ../outside ../moved", "ls ../state/*.sock")
}

func TestLayersTakeAllWrites(t *testing.T) {
	s := newSite(t, Namespaces)
	s.put("other/file", "old")
	s.put("up:per/.keep", "")
	s.must(os.Mkdir(s.path("scratch"), 0o700))
	s.profile.Writable, s.profile.Home = s.paths("work", "other"), Home{}
	s.profile.Layers = []Layer{{s.path("work"), s.path("up:per"), s.path("scratch")}}
	t.Cleanup(func() { // overlayfs leaves folders that nobody may enter
		for _, dir := range s.paths("scratch/work", "scratch/work/incompat", "scratch/work/incompat/volatile") {
			_ = os.Chmod(dir, 0o700)
		}
	})
	output, err := s.try(s.profile, "echo new >file; cat file; echo new 2>/dev/null >../other/file")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err) // the temp folder's filesystem cannot hold a layer
	}
	if got := fmt.Sprint(output, s.get("work/file"), s.get("up:per/file"), s.get("other/file")); got != "newcontentnew\nold" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestHostSocketsAreMasked(t *testing.T) {
	s := newSite(t, Namespaces)
	for _, name := range []string{"host", "allowed"} {
		listener, err := net.Listen("unix", s.path(name))
		if err != nil {
			t.Skip(err) // the temp folder's name is too long
		}
		defer listener.Close()
	}
	s.profile.Sockets = s.paths("allowed")
	s.expect("for name in host allowed; do test -S ../$name && echo $name; done", "allowed")
}

func TestPrivilegesAreDropped(t *testing.T) {
	s := newSite(t, Namespaces)
	kept := 0
	if os.Geteuid() == 0 {
		kept = rootKeeps
	}
	s.expect("grep -E '^(Cap(Eff|Bnd|Amb)|NoNewPrivs)' /proc/self/status | cut -f2", fmt.Sprintf("%016x\n%016[1]x\n%016x\n1", kept, 0))
	s.expect("id -u; tr -d '\\0' </proc/1/cmdline", fmt.Sprintf("%d\n%s", os.Geteuid(), initName))
	s.refused("cat /proc/1/environ", "ls /proc/1/root/")
}

func TestALinkInThePathStopsTheLaunch(t *testing.T) {
	s := newSite(t, Namespaces)
	s.put("outside/sub/file", "old")
	s.must(os.Symlink("outside", s.path("swapped")))
	s.profile.Writable = s.paths("work", "swapped/sub")
	if _, err := s.try(s.profile, "echo new >../outside/sub/file"); err == nil || !strings.Contains(err.Error(), "swapped/sub") {
		t.Errorf("got %v", err)
	}
}

func TestAMissingDirectoryIsNamed(t *testing.T) {
	s := newSite(t, Namespaces)
	command := s.command("true", nil)
	command.Dir = s.path("absent")
	if _, err := Start(s.profile, command); !errors.Is(err, os.ErrNotExist) || !strings.Contains(err.Error(), command.Dir) {
		t.Errorf("got %v", err)
	}
}

// The mounts must allow exactly what Access promises.
func TestLayoutAgreesWithAccess(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	path := func() (path string) {
		for range 1 + random.IntN(4) {
			path += "/" + []string{"a", "a.b", "b"}[random.IntN(3)]
		}
		return path
	}
	some := func() []string { return []string{path(), path(), path()} }
	for range 500 {
		p := &Profile{Writable: some(), Protected: some(), Hidden: some(), Readable: some()}
		l := layOut(p, nil, nil, func(string) (bool, bool) { return true, true })
		for range 20 {
			probe, got := filepath.Join(path(), "file"), ReadOnly
			for _, m := range l.mounts {
				if fsys.Within(probe, m.path) {
					got = m.access
				}
			}
			if want := p.Access(probe); (got == Writable) != (want == Writable) || (got == Hidden) != (want == Hidden) {
				t.Fatalf("%s: mounts give %v, Access %v, in %+v", probe, got, want, p)
			}
		}
	}
}

func TestCachesKeepTheirChangesFromTheHost(t *testing.T) {
	s := newSite(t, Namespaces)
	for _, name := range []string{"cache/old", "cache/token", "cache/granted/file", "state/spare/.keep"} {
		s.put(name, "host\n")
	}
	s.profile.CacheLayers, s.profile.Hidden = s.path("state/layers"), s.paths("state", "cache/token")
	s.profile.Writable = s.paths("work", "cache/granted", "state/spare")
	s.profile.Caches = []Cache{{Path: s.path("cache"), Variable: "A", Spare: s.path("state/spare/a")}, {Path: s.path("absent"), Variable: "B", Spare: s.path("state/spare/b")}}
	if s.run("echo $A") != "" && os.Getenv("CI") == "" {
		t.Skip("the temp folder's filesystem cannot hold a layer")
	}
	s.expect("cd ../cache; cat old token; echo own | tee old new granted/file; mkdir $B; cat /dev/.gsh/caches/*/token 2>/dev/null", "host\nown")
	s.profile.Apart = true
	s.expect("cat ../cache/new", "own")
	_, err := Stop(s.profile.Home.Dir)
	s.must(err)
	s.expect("cat ../cache/old; ls ../state/spare", "own\nb")
	if got := s.get("cache/old") + s.get("cache/new") + s.get("cache/granted/file"); got != "host\nown\n" {
		t.Errorf("the host has %q", got)
	}
}
