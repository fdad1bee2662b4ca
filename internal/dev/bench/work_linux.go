package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// benchWork prices a whole call on what a developer runs all day.
func benchWork(b *bench) {
	both := func(name string, target float64, rounds int, script string) {
		b.compare(name+", against bash", target, rounds, b.timer(b.gsh, "-c", script), b.timer("bash", "-c", script))
	}
	const packages = 300
	b.installPackages(packages)
	both(fmt.Sprintf("npm ci of %d packages from a warm cache", packages), 1.1, 7, "npm ci --offline --no-audit --no-fund --silent")

	writeTree(filepath.Join(b.project, "src"), 100_000)
	// git reads a file again for as long as it is no older than the index.
	b.run("sh", "-c", "sleep 1 && git add -A && git -c user.name=b -c user.email=b@example.com -c gc.auto=0 commit -qm files")
	both("git status in 100,000 files", 1.25, 21, "git status >/dev/null")
}

// installPackages leaves a lock file and a warm cache, from a registry on the loopback.
func (b *bench) installPackages(count int) {
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, isArchive := strings.CutSuffix(path.Base(r.URL.Path), ".tgz")
		archive := packageArchive(name)
		if isArchive {
			_, _ = w.Write(archive)
			return
		}
		sum := sha512.Sum512(archive)
		fmt.Fprintf(w, `{"name": %q, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": {"name": %[1]q, "version": "1.0.0",
			"dist": {"tarball": "http://%s/%[1]s.tgz", "integrity": "sha512-%[3]s"}}}}`, name, r.Host, base64.StdEncoding.EncodeToString(sum[:]))
	}))
	defer registry.Close()
	must(os.WriteFile(filepath.Join(b.project, "package.json"), []byte("{}"), 0o644))
	must(os.WriteFile(filepath.Join(b.project, ".gitignore"), []byte("node_modules\n"), 0o644))
	b.env = append(b.env, "npm_config_registry="+registry.URL, "npm_config_update_notifier=false")
	install := []string{"npm", "install", "--no-audit", "--no-fund", "--silent"}
	for i := range count {
		install = append(install, fmt.Sprint("sample-", i))
	}
	b.run(install...)
}

// packageArchive holds 25 files of about 6 KB.
func packageArchive(name string) []byte {
	var archive bytes.Buffer
	packed := gzip.NewWriter(&archive)
	files := tar.NewWriter(packed)
	add := func(path string, content []byte) {
		must(files.WriteHeader(&tar.Header{Name: "package/" + path, Mode: 0o644, Size: int64(len(content))}))
		_, err := files.Write(content)
		must(err)
	}
	add("package.json", fmt.Appendf(nil, `{"name": %q, "version": "1.0.0"}`, name))
	for i := range 24 {
		var code []byte
		for line := range 150 {
			code = fmt.Appendf(code, "exports.value%d = %q + %d;\n", line, name, i*line*7919)
		}
		add(fmt.Sprintf("lib/part%d/file%d.js", i/8, i), code)
	}
	must(files.Close())
	must(packed.Close())
	return archive.Bytes()
}
