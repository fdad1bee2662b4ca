// Package proctree is empty on Windows, where gsh runs no commands.
package proctree
