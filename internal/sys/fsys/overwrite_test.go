package fsys

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOverwriteLeavesJustTheNewContent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	for _, content := range []string{"the first text", "shorter", "a longer text than either", ""} {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
		if err == nil {
			err = Overwrite(file, []byte(content))
		}
		if got, _ := os.ReadFile(path); err != nil || string(got) != content {
			t.Errorf("wrote %q, and got %q, %v", content, got, err)
		}
	}
}
