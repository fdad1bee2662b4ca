package main

import (
	"bytes"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

// benchRelay prices an agent's call, whose output is searched for 50 secrets.
func benchRelay(b *bench) {
	const secrets, size = 50, 100 << 20
	random := rand.New(rand.NewPCG(1, 2))
	var dotenv []byte
	for i := range secrets {
		// The shortest value sets the search's pace, so one is as short as can be.
		value := fmt.Sprintf("k%015x%016x%016x", random.Uint64()>>4, random.Uint64(), random.Uint64())[:8+i%40]
		dotenv = fmt.Appendf(dotenv, "SERVICE_%d_TOKEN=%s\n", i, value)
	}
	must(os.WriteFile(filepath.Join(b.project, ".env"), dotenv, 0o600))
	config := filepath.Join(b.home, "relay.toml")
	must(os.WriteFile(config, []byte("[output]\nmax_size = 0\n"), 0o600))
	b.env = append(b.env, "AI_AGENT=bench")
	b.compare("an agent's warm call, against bwrap + bash", 1.4, 300,
		b.reader(3, b.gsh, "-c", "/bin/echo hi"), b.reader(3, b.underBwrap("/bin/echo hi")...))

	var lines []byte
	for len(lines) < 1<<20 {
		lines = fmt.Appendf(lines, "ok  internal/pkg%d/file_test.go:%d: passed in %dms (%016x)\n", random.IntN(99), random.IntN(999), random.IntN(999), random.Uint64())
	}
	must(os.WriteFile(filepath.Join(b.project, "log"), bytes.Repeat(lines[:1<<20], size>>20), 0o600))
	b.env = append(b.env, "GSH_CONFIG="+config)
	const source = "dd if=log bs=128K status=none"
	b.compare("100 MB through the relay, against | cat under bash", 2, 15,
		b.reader(size, b.gsh, "-c", source), b.reader(size, "bash", "-c", source+" | cat"))
}

// reader is like timer, and reads the command's two pipes as an agent does.
func (b *bench) reader(size int, argv ...string) func() time.Duration {
	return func() time.Duration {
		var stdout, stderr counter
		command := b.command(argv...)
		command.Stdout, command.Stderr = &stdout, &stderr
		start := time.Now()
		if err := command.Run(); err != nil || int(stdout) != size || stderr > 0 {
			log.Fatalf("%q: %v, with %d bytes on stdout and %d on stderr", argv, err, stdout, stderr)
		}
		return time.Since(start)
	}
}

type counter int

func (c *counter) Write(text []byte) (int, error) {
	*c += counter(len(text))
	return len(text), nil
}
