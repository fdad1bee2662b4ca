// Package seccomp builds and installs small Linux system call filters, and
// holds the denials that both Linux backends share.
package seccomp
