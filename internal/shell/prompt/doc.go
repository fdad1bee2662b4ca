// Package prompt is what a person types into: a line editor, and around it the
// Console that adds gsh's status, verdict colours, `?` and history.
//
// The line, its editing operations and the key codes are chzyer/readline's.
// Its Instance is not used, because that reads and draws for itself: it keeps
// type-ahead that was meant for a child, submits each pasted line, takes
// Delete for end of input, stops the parent on Ctrl-Z, and misplaces the
// cursor in wide or multi-line text. keys.go reads and screen.go draws instead.
package prompt
