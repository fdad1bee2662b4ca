// Package nofollow opens absolute paths without passing through any symbolic
// link. The supervisor works outside the sandbox on files that commands
// control, and a link must not lead it elsewhere.
package nofollow
