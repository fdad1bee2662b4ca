//go:build unix

package cli

import (
	"testing"

	"gsh/internal/cli/review"
)

func TestAnUndoIsNamedAsItCanBeRepeated(t *testing.T) {
	got := undoCommand(review.Selector{}, review.Span{Call: "c1"}, "/project/sub", []string{"/project/sub/a b", "/project/top"})
	if want := "gsh undo c1 -- 'a b' ../top"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
