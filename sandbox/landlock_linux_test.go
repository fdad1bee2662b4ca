package sandbox

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestLandlockHidesSecretsBelowWritableFolder(t *testing.T) {
	s := newSite(t, Landlock)
	for _, name := range []string{"temp/old/file", "temp/home/.ssh/key", "temp/home/.ssh/known", "temp/home/config", "dotfiles/netrc"} {
		s.put(name, "content")
	}
	s.must(os.Symlink(s.path("dotfiles/netrc"), s.path("temp/home/.netrc")))
	s.profile.Writable = s.paths("work", "temp")
	s.profile.Hidden = s.paths("state", "temp/home/.ssh", "temp/home/.netrc", "temp/home/.aws")
	s.profile.Readable, s.profile.Protected = s.paths("temp/home/.ssh/known"), s.paths("temp/home/config")

	s.expect("cd ../temp; echo new >old/new; cat old/new home/.ssh/known home/config", "new\ncontentcontent")
	s.refused("cat ../temp/home/.ssh/key", "cat ../temp/home/.netrc", "cat ../dotfiles/netrc", "mkdir ../temp/home/.aws",
		"echo >../temp/home/config", "echo >../temp/home/.ssh/known", "mv ../temp/home .", "ln ../temp/home/.ssh/key .", "echo >../new")

	process := s.start(s.profile, "true")
	defer process.Release()
	_, err := process.Wait()
	s.must(err)
	if gaps := process.Gaps(); !slices.ContainsFunc(gaps, func(gap string) bool { return strings.Contains(gap, "directly in "+s.path("temp")) }) {
		t.Errorf("the folders that take no new files are not among %q", gaps)
	}
}

func TestLandlockKeepsWorkspaceUsableAroundProtectedFiles(t *testing.T) {
	s := newSite(t, Landlock)
	s.put("work/.git/config", "")
	s.profile.Protected, s.profile.StandIns = s.paths("work/.git/config"), []StandIn{{Path: s.path("work/.env")}}
	s.expect("echo a >new && mv new .git/index && cat .git/index", "a")
}

func TestLandlockReopensOutputOutsideWritableFolders(t *testing.T) {
	s := newSite(t, Landlock)
	log, err := os.Create(s.path("log"))
	s.must(err)
	defer log.Close()
	process, err := Start(s.profile, s.command("echo reopened >/dev/stdout", log))
	s.must(err)
	defer process.Release()
	_, err = process.Wait()
	s.must(err)
	if got := s.get("log"); got != "reopened\n" {
		t.Errorf("the log holds %q", got)
	}
}

func TestLandlockDropsCapabilities(t *testing.T) {
	s, want := newSite(t, Landlock), "0000000000000000"
	if os.Geteuid() == 0 {
		want = "000000000000001b" // those over files
	}
	s.expect("sed -n 's/^CapPrm:.//p' /proc/self/status", want)
}
