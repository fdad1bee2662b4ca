// Package undo saves what a call is about to change, and puts it back.
//
// A call that changes something gets a [Journal]: a file of records, each
// written before the change that it describes. A small file's old content
// follows its record. A larger one that is removed or replaced is kept by a hard
// link, and a rename is only a record. When the call ends the journal is sealed
// with what each path then held, which tells the call's changes from later ones.
//
// Everything else reads journals in one way. It starts from the tree as it is
// now, and replays the records backwards in memory, which gives the tree as it
// was (replay.go). The difference is a plan (plan.go), to show or to carry out
// (restore.go). An undo writes a journal of its own, so it can be undone, and one
// that was interrupted is finished by replaying that journal with the others.
package undo
