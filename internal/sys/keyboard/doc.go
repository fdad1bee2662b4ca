// Package keyboard reads single keys from a terminal.
package keyboard
