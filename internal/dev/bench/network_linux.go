package main

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
)

// benchNetwork prices the Landlock backend and the proxy.
func benchNetwork(b *bench) {
	block := make([]byte, 1<<20)
	files := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.TLS != nil && r.Header.Get("Authorization") != "made-up" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Length", strconv.Itoa(256*len(block)))
		for range 256 {
			_, _ = w.Write(block)
		}
	})
	plain, secure := httptest.NewServer(files), httptest.NewTLSServer(files)
	defer plain.Close()
	defer secure.Close()
	roots := filepath.Join(b.home, "roots.pem")
	must(os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600))

	under := func(name, settings, command string) []string {
		path := filepath.Join(b.home, name+".toml")
		must(os.WriteFile(path, []byte(settings), 0o600))
		return []string{"env", "GSH_CONFIG=" + path, b.gsh, "-c", command}
	}
	allowing := fmt.Sprintf("[network]\nallow = [%q, %q]\n", plain.Listener.Addr(), secure.Listener.Addr())
	b.compare("a call under Landlock, against namespaces", 1.5, 100,
		b.timer(under("landlock", allowing+"[sandbox]\nbackend = 'landlock'", "/bin/true")...), b.timer(under("plain", allowing, "/bin/true")...))

	download := "curl -fsS -o /dev/null " + plain.URL
	b.compare("256 MiB through the proxy, against none", 3, 5, b.timer(under("plain", allowing, download+` --noproxy "" -p`)...), b.timer("sh", "-c", download))
	b.compare("256 MiB with no proxy setting, against direct", 2, 9, b.timer(under("plain", allowing, download)...), b.timer("sh", "-c", download))

	b.env = append(b.env, "BENCH_TOKEN=made-up", "CURL_CA_BUNDLE="+roots)
	withToken := allowing + fmt.Sprintf("[[credential]]\nenv = 'BENCH_TOKEN'\nhosts = [%q]", secure.Listener.Addr())
	download = `curl -fsS -o /dev/null -H "Authorization: $BENCH_TOKEN" ` + secure.URL
	b.compare("256 MiB over TLS with a credential, against direct", 2, 9, b.timer(under("token", withToken, download)...), b.timer("sh", "-c", download))
}
