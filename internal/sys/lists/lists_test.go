package lists

import (
	"slices"
	"testing"
)

func TestIn(t *testing.T) {
	const list = "push pushd\n\tpop op"
	for word, want := range map[string]bool{"push": true, "pushd": true, "pop": true, "op": true, "pus": false, "": false, "pop op": false, "\tpop": false} {
		if In(word, list) != want {
			t.Errorf("In(%q) is not %v", word, want)
		}
	}
}

func TestUnionLeavesTheArrayAlone(t *testing.T) {
	array := []int{1, 2, 9}
	if got := Union(array[:2], []int{2, 3, 3}); !slices.Equal(got, []int{1, 2, 3}) || array[2] != 9 {
		t.Errorf("got %v, and the array is %v", got, array)
	}
}
