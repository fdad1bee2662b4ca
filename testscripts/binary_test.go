package testscripts

import (
	"bytes"
	"os"
	"testing"
)

// gsh starts twice for every command, and each of these would slow every start. Running
// a template also makes the linker keep all exported methods of all types.
func TestBinaryLacksWhatSlowsItsStart(t *testing.T) {
	binary, err := os.ReadFile(gshPath)
	if err != nil {
		t.Fatal(err)
	}
	for function, wanted := range map[string]bool{"runtime.main": true, "text/template.(*state).evalField": false, "net/http.init": false} {
		if bytes.Contains(binary, []byte(function)) != wanted {
			t.Errorf("%s is linked: %t, want %t", function, !wanted, wanted)
		}
	}
}
