// Package gitignore tells which folders of a work tree hold nothing that git
// would keep. It reads git's files and runs no program.
package gitignore
