package credential

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
)

// bundleVariables name a file that takes the place of a program's roots, and
// addedVariable one that adds to them.
var bundleVariables = [...]string{
	"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT", "CARGO_HTTP_CAINFO", "AWS_CA_BUNDLE",
	"DENO_CERT", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "npm_config_cafile",
}

const addedVariable = "NODE_EXTRA_CA_CERTS"

// systemBundles are where Debian, Fedora, openSUSE, and Alpine and macOS keep their roots.
var systemBundles = [...]string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}

// RootsIn returns the files of roots that the user's environment names.
func RootsIn(env environ.List) (files []string) {
	for _, name := range append(bundleVariables[:], addedVariable) {
		if path := env.Get(name); filepath.IsAbs(path) && !slices.Contains(files, path) {
			files = append(files, path)
		}
	}
	return files
}

// Trust is who is believed on each side of the proxy.
type Trust struct {
	*Authority
	// Roots verify the real servers: the system's, and the user's own.
	Roots func() *x509.CertPool
	// Bundle is the file of all that commands trust.
	Bundle string

	added []byte
}

// addedSuffix names the file beside a bundle that lacks the system's roots.
const addedSuffix = ".added"

// NewTrust adds the roots in some files to the system's. Its own files go into dir.
func (a *Authority) NewTrust(dir string, rootFiles []string) *Trust {
	var users []byte
	for _, path := range rootFiles {
		users = append(users, certificatesIn(path)...)
	}
	t := &Trust{Authority: a, added: slices.Concat(users, a.PEM())}
	t.Bundle = filepath.Join(dir, fmt.Sprintf("%.8x.pem", sha256.Sum256(t.added)))
	t.Roots = sync.OnceValue(func() *x509.CertPool {
		pool, err := x509.SystemCertPool()
		if err != nil {
			pool = x509.NewCertPool()
		}
		pool.AppendCertsFromPEM(users)
		return pool
	})
	return t
}

// certificatesIn leaves out whatever else a file holds, such as a private key.
func certificatesIn(path string) (certificates []byte) {
	const largest = 16 << 20
	rest, _ := fsys.Read(path, largest) // programs ignore such a variable too
	for {
		var block *pem.Block
		if block, rest = pem.Decode(rest); block == nil {
			return certificates
		}
		if block.Type == "CERTIFICATE" {
			certificates = append(certificates, pem.EncodeToMemory(block)...)
		}
	}
}

// Store writes the files that commands read, unless they are there.
func (t *Trust) Store() error {
	if _, err := os.Stat(t.Bundle); err == nil {
		return nil
	}
	var system []byte
	for _, path := range systemBundles {
		if system = certificatesIn(path); system != nil {
			break
		}
	}
	removeStale(filepath.Dir(t.Bundle))
	// Half a bundle, left by a full disk, would pass for a whole one from then on.
	if err := fsys.ReplaceQuickly(t.Bundle+addedSuffix, t.added); err != nil {
		return err
	}
	return fsys.ReplaceQuickly(t.Bundle, slices.Concat(system, t.added))
}

// removeStale clears away what killed keepers have left.
func removeStale(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 30*24*time.Hour {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// Remove removes the files.
func (t *Trust) Remove() {
	_ = os.Remove(t.Bundle)
	_ = os.Remove(t.Bundle + addedSuffix)
}

// Environ returns env with the variables that make programs trust a bundle.
func Environ(env environ.List, bundle string) environ.List {
	for _, name := range bundleVariables {
		if filepath.IsAbs(env.Get(name)) { // the user's own roots have taken the place of the system's
			env = env.With(name, bundle+addedSuffix)
		} else {
			env = env.With(name, bundle)
		}
	}
	return env.With(addedVariable, bundle+addedSuffix)
}
