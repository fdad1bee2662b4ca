// Package spawn starts a Linux process that makes a prepared list of system
// calls before it executes a program.
//
// A Go process has threads, so it cannot join a user namespace, and it cannot
// give up its capabilities everywhere at once in a cgo build. The child of a
// raw clone has one thread and can do both, but must not enter the runtime. So
// every call and argument is laid out beforehand, as a [Plan].
package spawn
