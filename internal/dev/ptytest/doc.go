// Package ptytest lets a test sit at a real pseudo-terminal. It works on Linux only.
package ptytest
