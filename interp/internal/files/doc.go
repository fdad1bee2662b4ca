// Package files holds a shell's open files. Here-documents and captured output
// stay in memory until a program needs a real descriptor for them.
package files
