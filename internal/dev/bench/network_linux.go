package main

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
)

// benchNetwork prices the Landlock backend and the proxy.
func benchNetwork(b *bench) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	defer listener.Close()
	block := make([]byte, 1<<20)
	go func() {
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			for range 256 {
				_, _ = w.Write(block)
			}
		}))
	}()
	under := func(backend string) []string {
		path := filepath.Join(b.home, backend+".toml")
		must(os.WriteFile(path, fmt.Appendf(nil, "[sandbox]\nbackend = %q\n[network]\nallow = [%q]\n", backend, listener.Addr()), 0o600))
		return []string{"env", "GSH_CONFIG=" + path, b.gsh, "-c"}
	}
	b.compare("a call under Landlock, against namespaces", 1.5, 100,
		b.timer(append(under("landlock"), "/bin/true")...), b.timer(append(under("namespaces"), "/bin/true")...))

	download := fmt.Sprintf("curl -fsS -o /dev/null http://%s/", listener.Addr())
	b.compare("256 MiB through the proxy, against none", 3, 5,
		b.timer(append(under("namespaces"), download+` --noproxy "" -p`)...), b.timer("sh", "-c", download))
	b.compare("256 MiB with no proxy setting, against direct", 2, 5, b.timer(append(under("namespaces"), download)...), b.timer("sh", "-c", download))
}
