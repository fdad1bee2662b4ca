package testscripts

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["unpack"] = unpackRelease }

// unpack RELEASE fills $HOME with what that release stored, as if it had just
// done so, and puts at-home on PATH.
func unpackRelease(ts *testscript.TestScript, _ bool, args []string) {
	dir, err := filepath.Abs("released")
	ts.Check(err)
	home := ts.Getenv("HOME")
	ts.Check(ts.Exec("tar", "-xzpmf", filepath.Join(dir, args[0]+".tar.gz"), "--no-same-owner", "-C", home))
	ts.Setenv("PATH", dir+string(os.PathListSeparator)+ts.Getenv("PATH"))

	// Requests and grants expire, so their deadlines are the one thing that is rewritten.
	soon := time.Now().Add(30 * time.Minute)
	expires, until := regexp.MustCompile(`"expires":"[^"]+"`), regexp.MustCompile(`(?m)^# until \d+$`)
	approvals, _ := filepath.Glob(filepath.Join(home, ".local/state/gsh/approvals/*"))
	for _, file := range approvals {
		text := expires.ReplaceAllString(ts.ReadFile(file), `"expires":"`+soon.UTC().Format(time.RFC3339)+`"`)
		text = until.ReplaceAllString(text, "# until "+strconv.FormatInt(soon.Unix(), 10))
		ts.Check(os.WriteFile(file, []byte(text), 0o600))
	}
}
