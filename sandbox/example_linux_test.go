package sandbox_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"gsh/sandbox"
)

// The program's main must call [sandbox.Enter] before anything else.
func Example() {
	dir, err := os.MkdirTemp("", "sandbox")
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	work, key := filepath.Join(dir, "work"), filepath.Join(dir, "key")
	if os.Mkdir(work, 0o700) != nil || os.WriteFile(key, []byte("made-up"), 0o600) != nil {
		log.Panic("cannot prepare ", dir)
	}

	const script = `touch a && echo wrote inside; touch ../b || echo cannot write outside; grep -q made-up ../key || echo cannot read the key`
	process, err := sandbox.Start(
		sandbox.Profile{Backend: sandbox.Auto, Writable: []string{work}, Hidden: []string{key}},
		sandbox.Command{Path: "/bin/sh", Args: []string{"sh", "-c", script}, Env: []string{"PATH=/usr/bin:/bin"}, Dir: work, Files: []*os.File{nil, os.Stdout}},
	)
	if err != nil {
		log.Panic(err)
	}
	defer process.Release()
	state, err := process.Wait()
	fmt.Println(state.Code, err)
	// Output:
	// wrote inside
	// cannot write outside
	// cannot read the key
	// 0 <nil>
}
