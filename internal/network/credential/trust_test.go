package credential

import (
	"bytes"
	"crypto/x509"
	"os"
	"path/filepath"
	"testing"

	"gsh/internal/network/hostpattern"
	"gsh/internal/sys/environ"
)

func TestCommandsTrustTheAuthorityAndTheProxyDoesNot(t *testing.T) {
	dir := t.TempDir()
	own, _ := NewAuthority()
	company, _ := NewAuthority()
	roots := filepath.Join(dir, "company.pem")
	if err := os.WriteFile(roots, append(company.PEM(), "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n"...), 0o600); err != nil {
		t.Fatal(err)
	}
	env := environ.List{"SSL_CERT_FILE=" + roots}
	trust := own.NewTrust(filepath.Join(dir, "public"), RootsIn(env))
	if err := trust.Store(); err != nil {
		t.Fatal(err)
	}
	verifies := func(by *Authority, pool *x509.CertPool) bool {
		issued, err := by.CertificateFor(hostpattern.Target{Name: "api.example.test"})
		if err != nil {
			t.Fatal(err)
		}
		leaf, _ := x509.ParseCertificate(issued.Certificate[0])
		_, err = leaf.Verify(x509.VerifyOptions{DNSName: "api.example.test", Roots: pool})
		return err == nil
	}
	if !verifies(company, trust.Roots()) || verifies(own, trust.Roots()) {
		t.Error("the proxy trusts the wrong servers")
	}
	env = Environ(env, trust.Bundle)
	for _, name := range []string{"SSL_CERT_FILE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS"} {
		content, _ := os.ReadFile(env.Get(name))
		pool := x509.NewCertPool()
		if pool.AppendCertsFromPEM(content); !verifies(own, pool) || !verifies(company, pool) || bytes.Contains(content, []byte("PRIVATE")) {
			t.Errorf("%s holds the wrong things", name)
		}
	}
	trust.Remove()
	if left, _ := os.ReadDir(filepath.Join(dir, "public")); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
