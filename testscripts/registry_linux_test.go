package testscripts

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["registry"] = registry }

// registry NAME TOKEN starts an npm registry on the loopback that wants the token,
// and sets the variable to its port. It has the package $WORK/inhouse-1.0.0.tgz,
// and makes $WORK/published when it is sent one.
func registry(ts *testscript.TestScript, _ bool, args []string) {
	work := ts.Getenv("WORK")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+args[1]:
			w.WriteHeader(http.StatusUnauthorized)
		case r.Method == http.MethodPut:
			_ = os.WriteFile(filepath.Join(work, "published"), nil, 0o600)
		case r.URL.Path == "/inhouse":
			fmt.Fprintf(w, `{"name": "inhouse", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0":
				{"name": "inhouse", "version": "1.0.0", "hasInstallScript": true, "dist": {"tarball": "http://%s/inhouse.tgz"}}}}`, r.Host)
		case r.URL.Path == "/inhouse.tgz":
			http.ServeFile(w, r, filepath.Join(work, "inhouse-1.0.0.tgz"))
		default:
			http.NotFound(w, r)
		}
	}))
	ts.Defer(server.Close)
	ts.Setenv(args[0], server.URL[strings.LastIndexByte(server.URL, ':')+1:])
}
