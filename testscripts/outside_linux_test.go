package testscripts

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log/slog"
	random "math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	commands["outside"] = outside
	commands["fixedport"] = fixedPort
	commands["daemon"] = daemon
	abilities["sshd"] = func(*testscript.TestScript) error {
		_, err := os.Stat("/usr/sbin/sshd")
		if err == nil && os.Geteuid() == 0 {
			err = os.MkdirAll("/run/sshd", 0o755) // its service would make this
		}
		if account, _ := exec.Command("getent", "passwd", strconv.Itoa(os.Geteuid())).Output(); err == nil && !strings.HasSuffix(string(account), "sh\n") {
			return errNoLogin
		}
		return err
	}
	abilities["postgres"] = func(ts *testscript.TestScript) error {
		found, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
		if len(found) == 0 {
			return errors.New("no server is installed")
		}
		ts.Setenv("PATH", ts.Getenv("PATH")+":"+found[len(found)-1])
		return nil
	}
}

// outside starts a company's proxy on the loopback that is also every site under
// example.test, and forwards nothing. Port 443 speaks TLS, and port 81 is closed.
// A site serves $WORK/site, or greets; /private/ wants a password. Each request is a line in $WORK/outside.log.
func outside(ts *testscript.TestScript, _ bool, _ []string) {
	work := ts.Getenv("WORK")
	log, err := os.OpenFile(filepath.Join(work, "outside.log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	ts.Check(err)
	site := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		login := r.Header.Get("Authorization")
		if user, password, isBasic := r.BasicAuth(); isBasic {
			login = user + ":" + password
		}
		fmt.Fprintf(log, "%s %s%s %d [%s]\n", r.Method, r.Host, r.URL.Path, size, login)
		file := filepath.Join(work, "site", r.URL.Path)
		if strings.HasPrefix(r.URL.Path, "/private/") && !strings.Contains(login, "password") {
			w.Header().Set("WWW-Authenticate", `Basic realm="private"`)
			w.WriteHeader(http.StatusUnauthorized)
		} else if info, err := os.Stat(file); err == nil && !info.IsDir() {
			http.ServeFile(w, r, file)
		} else if to := r.URL.Query().Get("redirect"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		} else {
			fmt.Fprintln(w, "hello from", r.Host)
		}
	})
	plain, secure := httptest.NewServer(site), httptest.NewUnstartedServer(site)
	secure.TLS = &tls.Config{Certificates: []tls.Certificate{siteCertificate(ts, filepath.Join(work, "outside.pem"))}}
	secure.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError) // scripts make handshakes fail
	secure.StartTLS()
	company := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method != http.MethodConnect:
			site(w, r)
		case strings.HasSuffix(r.Host, ":81"):
			w.WriteHeader(http.StatusBadGateway)
		case strings.HasSuffix(r.Host, ":443"):
			tunnel(w, secure.Listener.Addr())
		default:
			tunnel(w, plain.Listener.Addr())
		}
	}))
	ts.Defer(func() {
		for _, server := range []*httptest.Server{company, plain, secure} {
			server.CloseClientConnections()
			server.Close()
		}
		log.Close()
	})
	ts.Setenv("http_proxy", company.URL)
	ts.Setenv("https_proxy", company.URL)
	ts.Setenv("SSL_CERT_FILE", filepath.Join(work, "outside.pem"))
}

func tunnel(w http.ResponseWriter, to net.Addr) {
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	server, err := net.Dial("tcp", to.String())
	if err != nil {
		return
	}
	defer server.Close()
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, buffered)
		_ = server.(*net.TCPConn).CloseWrite()
	}()
	_, _ = io.Copy(client, server)
}

// siteCertificate signs itself, and is written to path for clients to trust.
func siteCertificate(ts *testscript.TestScript, path string) tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	ts.Check(err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "example.test"}, DNSNames: []string{"*.example.test", "*.git.example.test"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	ts.Check(err)
	ts.Check(os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o644))
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
}

// fixedport NAME is like freeport, with a port below those that the kernel picks.
func fixedPort(ts *testscript.TestScript, _ bool, args []string) {
	for range 100 {
		port := strconv.Itoa(20000 + random.IntN(10000))
		if listener, err := net.Listen("tcp", ":"+port); err == nil {
			ts.Setenv(args[0], port)
			ts.Check(listener.Close())
			return
		}
	}
	ts.Fatalf("no port is free")
}

// daemon COMMAND runs a server's shell command outside gsh until the script ends,
// in a folder of its own, and not as root.
func daemon(ts *testscript.TestScript, _ bool, args []string) {
	dir, err := os.MkdirTemp("/tmp", "gsh-daemon")
	ts.Check(err)
	server := exec.Command("sh", "-c", os.Expand(args[0], ts.Getenv))
	server.Dir, server.Env, server.SysProcAttr = dir, []string{"PATH=" + ts.Getenv("PATH")}, &syscall.SysProcAttr{Setpgid: true}
	if os.Geteuid() == 0 {
		const nobody = 65534
		ts.Check(os.Chown(dir, nobody, nobody))
		server.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	ts.Check(server.Start())
	ts.Defer(func() {
		_ = syscall.Kill(-server.Process.Pid, syscall.SIGQUIT)
		_ = server.Wait()
		_ = os.RemoveAll(dir)
	})
}
