package nethosts

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gsh/internal/sys/fsys"
)

const (
	cacheVersion = 1
	// answerLife covers configuration that a fingerprint misses, and
	// silenceLife keeps a broken or slow tool from delaying every request.
	answerLife  = 24 * time.Hour
	silenceLife = 5 * time.Minute
)

// cached returns what ask learns from a tool, or nothing when the tool is not
// installed. The answer is kept until the tool or its configuration changes.
func (m *machine) cached(tool, configuration string, ask func(path string) []string) []string {
	path := m.find(tool)
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	if m.cacheDir == "" {
		return ask(path)
	}
	// Another version's entry has another first line, and is simply asked again.
	fingerprint := fmt.Sprintf("%d %x\n", cacheVersion, sha256.Sum256(fmt.Append(nil, path, info.ModTime().UnixNano(), configuration)))
	file := filepath.Join(m.cacheDir, tool)
	if answer, ok := strings.CutPrefix(fsys.JoinTexts(file), fingerprint); ok {
		hosts, life := strings.Fields(answer), answerLife
		if len(hosts) == 0 {
			life = silenceLife
		}
		if entry, err := os.Stat(file); err == nil && time.Since(entry.ModTime()) < life {
			return hosts
		}
	}
	hosts := ask(path)
	// Without a cache the tool is only asked again.
	_ = fsys.ReplaceQuickly(file, []byte(fingerprint+strings.Join(hosts, "\n")))
	return hosts
}

// ask returns the hosts of the URLs that a tool prints.
func (m *machine) ask(tool, configuration string, args ...string) []string {
	return m.cached(tool, configuration, func(path string) []string {
		output, err := m.run(path, args...)
		if err != nil {
			return nil
		}
		return hostsIn(output)
	})
}
