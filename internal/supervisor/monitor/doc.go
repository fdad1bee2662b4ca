// Package monitor acts on what the gate sees. It puts each program and file
// change to the decider, saves files for undo, and explains and logs what happened.
package monitor
