// Package monitor acts on what the gate sees. It has programs judged, keeps
// protected files and the repository safe, saves files for undo, and explains
// and logs what happened.
package monitor
