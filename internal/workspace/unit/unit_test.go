package unit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
)

func TestAround(t *testing.T) {
	home := fsys.RealPath(t.TempDir())
	for name := range strings.FieldsSeq("work/shop/.git/HEAD code/lib/.git/HEAD code/lib/.git/objects/x .tool/clone/.git/HEAD bare.git/HEAD bare.git/objects/x .git/HEAD") {
		path := filepath.Join(home, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, nil, 0o644) != nil {
			t.Fatal("cannot make", path)
		}
	}
	landmarks := sensitive.Landmarks{Home: home, Workspace: home + "/work/shop"}
	// A path that ends in a slash is a folder to be made.
	for path, want := range map[string]string{
		"~/code/lib/src/a.go":           "~/code/lib",
		"~/code/lib/.git/index":         "~/code/lib",
		"~/code/new/src/a.go":           "~/code/new",
		"~/work/build/obj/a.o":          "~/work/build",
		"~/work/shop-fix/":              "~/work/shop-fix",
		"~/.tool/cache/a":               "~/.tool",
		"~/.config/tool/a":              "~/.config/tool",
		"~/.local/share/uv/tools/":      "~/.local/share/uv",
		"~/Documents/a.txt":             "~/Documents",
		"~/Documents/taxes/2020/a.txt":  "~/Documents/taxes",
		"~/bare.git/objects/a":          "~/bare.git",
		"/opt/gsh-test-tool/bin/a":      "/opt/gsh-test-tool",
		"~/loose":                       "",
		"~/.config/":                    "",
		"~/.config/loose":               "",
		"~/code/loose":                  "",
		"~/work/loose":                  "",
		"~/.config/fish/config.fish":    "",
		"~/.aws/cli/cache":              "",
		"~/code/lib/.git/hooks/prepush": "",
		"~/code/lib/.claude/a":          "",
		"~/bare.git/hooks/update":       "",
		"/etc/gsh-test/a":               "",
		"/usr/bin/a":                    "",
		"/home/gsh-test-other/src/a":    "",
	} {
		full, isFolder := strings.CutSuffix(strings.Replace(path, "~", home, 1), "/")
		if got := strings.Replace(strings.Join(Around(landmarks, full, isFolder), " "), home, "~", 1); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}
