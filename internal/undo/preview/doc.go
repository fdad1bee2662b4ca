// Package preview keeps the throwaway layers of one gsh preview, and reads
// from them what a command would have changed.
package preview
