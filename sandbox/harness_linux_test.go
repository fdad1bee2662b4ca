package sandbox

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gsh/internal/sys/fsys"
)

func TestMain(m *testing.M) {
	if err := Enter(); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// site is a scratch folder that holds a workspace, "work", and a keeper's home.
type site struct {
	*testing.T
	root    string
	profile Profile
}

func newSite(t *testing.T, backend Backend) *site {
	t.Parallel()
	s := &site{T: t, root: fsys.RealPath(t.TempDir())}
	s.put("work/file", "content")
	s.profile = Profile{
		Backend: backend, Writable: s.paths("work"), Hidden: s.paths("state"),
		Home: Home{Dir: s.path("state"), Workspace: s.path("work")},
	}
	t.Cleanup(func() { _, _ = Stop(s.profile.Home.Dir) })
	if _, err := s.try(Profile{Backend: backend}, "true"); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	return s
}

func (s *site) path(name string) string { return filepath.Join(s.root, name) }

func (s *site) paths(names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, s.path(name))
	}
	return paths
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) put(name, content string) {
	s.Helper()
	s.must(os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	s.must(os.WriteFile(s.path(name), []byte(content), 0o644))
}

func (s *site) get(name string) string {
	content, _ := os.ReadFile(s.path(name))
	return string(content)
}

func (s *site) command(script string, output *os.File) Command {
	return Command{
		Path: "/bin/sh", Args: []string{"sh", "-c", script}, Env: []string{"PATH=/usr/bin:/bin", "LC_ALL=C"},
		Dir: s.path("work"), Files: []*os.File{nil, output, output},
	}
}

// start begins a call whose output is discarded.
func (s *site) start(profile Profile, script string) *Process {
	s.Helper()
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	s.must(err)
	defer null.Close()
	process, err := Start(profile, s.command(script, null))
	s.must(err)
	return process
}

// try runs a call to its end, and returns its output. Its jobs must not hold that open.
func (s *site) try(profile Profile, script string) (string, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer reader.Close()
	process, err := Start(profile, s.command(script, writer))
	writer.Close()
	if err != nil {
		return "", err
	}
	defer process.Release()
	output, _ := io.ReadAll(reader)
	_, err = process.Wait()
	return strings.TrimSpace(string(output)), err
}

func (s *site) run(script string) string {
	s.Helper()
	output, err := s.try(s.profile, script)
	s.must(err)
	return output
}

// expect runs a script and compares its output.
func (s *site) expect(script, want string) {
	s.Helper()
	if got := s.run(script); got != want {
		s.Errorf("%s\n got: %q\nwant: %q", script, got, want)
	}
}

// refused expects each script to fail.
func (s *site) refused(scripts ...string) {
	s.Helper()
	for _, script := range scripts {
		s.expect("("+script+") >/dev/null 2>&1 || echo refused", "refused")
	}
}

func (s *site) jobs() (lines []string) {
	jobs, err := Jobs(s.profile.Home.Dir)
	s.must(err)
	for _, job := range jobs {
		lines = append(lines, strings.Join(job.Args, " "))
	}
	return lines
}

func (s *site) eventually(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("still waiting for %s; jobs: %q", what, s.jobs())
		}
	}
}
