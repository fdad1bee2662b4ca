package gitstate

import "strings"

// Differing returns the files at or below names that differ between two revisions.
func (r Repo) Differing(from, to string, names []string) ([]string, error) {
	return r.names(append([]string{"diff-tree", "-r", "-z", "--name-only", "--end-of-options", from + "^{tree}", to + "^{tree}", "--"}, literal(names)...)...)
}

// MergeBase returns the best common ancestor of two commits, or "".
func (r Repo) MergeBase(a, b string) string {
	out, _ := r.git("merge-base", "--end-of-options", a, b)
	return strings.TrimSpace(out)
}
