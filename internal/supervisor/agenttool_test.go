//go:build unix

package supervisor

import (
	"strings"
	"testing"
)

func TestAPathThatCannotBeLookedAtIsNotMissing(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]bool{dir: false, dir + "/new/file": true, dir + "/" + strings.Repeat("x", 300): false} {
		if got := isMissing(path); got != want {
			t.Errorf("%.80s: got %t, want %t", path, got, want)
		}
	}
}
