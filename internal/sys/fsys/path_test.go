package fsys

import "testing"

func TestWithin(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"/a/b", "/a"}: true, {"/a", "/a"}: true, {"/a", "/"}: true,
		{"/ab", "/a"}: false, {"/a", ""}: false, {"/", "/a"}: false,
	} {
		if got := Within(pair[0], pair[1]); got != want {
			t.Errorf("Within(%q, %q) = %v", pair[0], pair[1], got)
		}
	}
}

func TestBelow(t *testing.T) {
	for pair, want := range map[[2]string]string{
		{"/a/b/c", "/a"}: "b/c", {"/a", "/"}: "a", {"/a", "/a"}: "", {"/ab", "/a"}: "", {"/a", ""}: "",
	} {
		if got, ok := Below(pair[0], pair[1]); got != want || ok != (want != "") {
			t.Errorf("Below(%q, %q) = %q, %v", pair[0], pair[1], got, ok)
		}
	}
}
