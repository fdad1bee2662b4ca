// Package gitignore tells which folders of a work tree hold nothing that git
// would keep.
package gitignore
