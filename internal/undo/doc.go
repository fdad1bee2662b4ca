// Package undo saves files before a call changes them, and puts them back.
//
// A call that changes files gets one journal: a file of records, each written
// before the change that it describes, with the old content inline. Content is
// always copied, never linked, so no other name or open descriptor can alter
// it. When the call ends the journal is sealed with what each path then held,
// which is how a restore tells the call's changes from later edits.
package undo
