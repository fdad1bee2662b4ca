package credential

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"sync"
	"time"

	"gsh/internal/network/hostpattern"
)

// Authority signs the certificates that the proxy shows to commands. Its key is
// never stored, and only commands are told to trust it. It is safe for concurrent use.
type Authority struct {
	certificate *x509.Certificate
	// key signs, and hostKey is that of every host's certificate.
	key, hostKey *ecdsa.PrivateKey

	mu     sync.Mutex
	issued map[string]*tls.Certificate
}

// NewAuthority makes a new key.
func NewAuthority() (*Authority, error) {
	a := &Authority{issued: map[string]*tls.Certificate{}}
	var err error
	for _, key := range []**ecdsa.PrivateKey{&a.key, &a.hostKey} {
		if *key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
			return nil, err
		}
	}
	template := newTemplate("gsh sandbox " + rand.Text())
	template.IsCA, template.MaxPathLenZero, template.KeyUsage = true, true, x509.KeyUsageCertSign
	der, err := x509.CreateCertificate(rand.Reader, template, template, a.key.Public(), a.key)
	if err == nil {
		a.certificate, err = x509.ParseCertificate(der)
	}
	return a, err
}

func newTemplate(name string) *x509.Certificate {
	now := time.Now()
	return &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotBefore: now.AddDate(0, 0, -1), NotAfter: now.AddDate(1, 0, 0), BasicConstraintsValid: true}
}

// PEM returns the authority's own certificate.
func (a *Authority) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.certificate.Raw})
}

// CertificateFor returns one that is valid for a host.
func (a *Authority) CertificateFor(host hostpattern.Target) (*tls.Certificate, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if issued := a.issued[host.Host()]; issued != nil {
		return issued, nil
	}
	template := newTemplate("gsh proxy")
	template.KeyUsage, template.ExtKeyUsage = x509.KeyUsageDigitalSignature, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	switch {
	case host.IsLocalhost(): // the gate cannot tell which spelling a program used
		template.DNSNames, template.IPAddresses = []string{"localhost"}, []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback}
	case host.Addr.IsValid():
		template.IPAddresses = []net.IP{host.Addr.AsSlice()}
	default:
		template.DNSNames = []string{host.Name}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.certificate, a.hostKey.Public(), a.key)
	if err != nil {
		return nil, err
	}
	const most = 256 // a wildcard names hosts without end
	if len(a.issued) >= most {
		clear(a.issued)
	}
	a.issued[host.Host()] = &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: a.hostKey}
	return a.issued[host.Host()], nil
}
