//go:build !linux

package main

func systemSuites() []suite { return nil }
