package proxy

import (
	"bufio"
	"io"
	"net"
	"strings"
	"testing"

	"gsh/internal/network/credential"
	"gsh/internal/network/hostpattern"
)

func testVault(c credential.Credential, reasons *[]string) *Vault {
	c.Name, c.Placeholder, c.Hosts = "TOKEN", "FAKE", []string{"api.example.com"}
	return &Vault{
		Credentials: []credential.Credential{c},
		Value:       func(*credential.Credential, hostpattern.Target) string { return "REAL" },
		Withheld:    func(w Withholding) { *reasons = append(*reasons, w.Reason) },
	}
}

func TestWhichRequestsGetTheValue(t *testing.T) {
	const host, login = "\nHost: api.example.com", "\nAuthorization: Bearer FAKE"
	limited := credential.Credential{Methods: []string{"GET"}, Paths: []string{"/v1/"}}
	unasked := credential.Credential{Use: credential.Unasked, Methods: []string{"GET"}, Paths: []string{"/v1/"}}
	for _, c := range []struct {
		credential          credential.Credential
		request, want, note string
	}{
		{request: "POST /" + host + login, want: "Authorization: Bearer REAL"},
		{request: "GET /" + host + ":443\nX-Api-Key: FAKE", want: "X-Api-Key: REAL"},
		{request: "GET /" + host + "\nAuthorization: Basic bWU6RkFLRQ==", want: "Basic bWU6UkVBTA=="},
		{request: "GET /" + host},
		{request: "GET /" + host + "\nOrigin: FAKE", note: "headers that carry logins"},
		{request: "GET /?key=FAKE" + host, note: "headers that carry logins"},
		{request: "TRACE /" + host + login, note: "not for TRACE"},
		{request: "GET /\nHost: other.example.com" + login, note: "another host"},
		{request: "GET /" + host + "\nHost: other.example.com" + login, note: "another host"},
		{request: "GET https://other.example.com/" + host + login, note: "another host"},
		{limited, "GET /v1/a%2fb?x=/.." + host + login, "Bearer REAL", ""},
		{limited, "PUT /v1/a" + host + login, "", "not for PUT"},
		{limited, "GET /v2/" + host + login, "", "paths under /v1/"},
		{limited, "GET /v1/../admin" + host + login, "", "paths under"},
		{limited, "GET /v1/%2e%2E/admin" + host + login, "", "paths under"},
		{limited, "GET /v1/%252e%252e/admin" + host + login, "", "paths under"},
		{limited, "GET /v1/" + host + login + "\nX-HTTP-Method-Override: PUT", "", "for another"},
		{limited, "GET /v1/" + host + login + "\nContent-Length: 5", "", "for another"},
		{unasked, "GET /v1/a" + host, "Authorization: REAL", ""},
		{unasked, "GET /v1/a" + host + login, "Authorization: REAL", ""},
		{unasked, "GET /v1/a" + host + "\nAuthorization: mine", "", ""},
		{unasked, "GET /other" + host, "", ""},
		{unasked, "PUT /v1/a" + host, "", "not for PUT"},
	} {
		var reasons []string
		in := testVault(c.credential, &reasons).injectorFor(hostpattern.Target{Name: "api.example.com", Port: 443})
		in.secure = true
		var sent strings.Builder
		_ = in.passRequests(stream{in: bufio.NewReader(strings.NewReader(strings.Replace(c.request, "\n", " HTTP/1.1\n", 1) + "\n\n"))}, &sent)
		got, note := sent.String(), strings.Join(reasons, "")
		if !strings.Contains(got, c.want) || c.want == "" && strings.Contains(got, "REAL") || !strings.Contains(note, c.note) || c.note == "" && note != "" {
			t.Errorf("%q became %q, with the note %q", c.request, got, note)
		}
	}
}

func TestABodyNeverGetsTheValue(t *testing.T) {
	const inner = "GET / HTTP/1.1\r\nHost: api.example.com\r\nAuthorization: FAKE\r\n\r\n"
	for _, outer := range []string{"POST / HTTP/1.1\r\nContent-Length: 62\r\n\r\n", "GET / HTTP/1.1\r\nUpgrade: websocket\r\n\r\n"} {
		in := testVault(credential.Credential{Cleartext: true}, new([]string)).injectorFor(hostpattern.Target{Name: "api.example.com", Port: 80})
		front, server := listen(t), shoutingServer(t)
		go AcceptEach(front, func(client net.Conn) {
			if conn, err := net.Dial("tcp", server); err == nil {
				defer conn.Close()
				in.carry(newStream(client), newStream(conn), new(meter))
			}
		})
		if got := converse(t, front.Addr().String(), inner+outer+inner); got != strings.ToUpper(strings.Replace(inner, "FAKE", "REAL", 1)+outer+inner)+"!" {
			t.Errorf("the server got %q", got)
		}
	}
}

func TestAServerThatSpeaksFirstIsLeftAlone(t *testing.T) {
	in := testVault(credential.Credential{}, new([]string)).injectorFor(hostpattern.Target{Name: "api.example.com", Port: 22})
	client, clientEnd := net.Pipe()
	server, serverEnd := net.Pipe()
	defer client.Close()
	go in.carry(newStream(clientEnd), newStream(serverEnd), new(meter))
	go func() {
		_, _ = io.WriteString(server, "SSH-2.0\n")
		_, _ = io.Copy(server, server)
	}()
	from := bufio.NewReader(client)
	greeting, _ := from.ReadString('\n')
	_, _ = io.WriteString(client, "FAKE\n")
	if echoed, _ := from.ReadString('\n'); greeting+echoed != "SSH-2.0\nFAKE\n" {
		t.Errorf("got %q", greeting+echoed)
	}
}

func FuzzRequestsThatMayGetACredential(f *testing.F) {
	f.Add("GET /v1/a HTTP/1.1\r\nHost: api.example.com\r\nAuthorization: FAKE\r\n\r\nPUT /v1/a HTTP/1.1\r\nHost: api.example.com\r\nAuthorization: FAKE\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\nToken: FAKE\r\n\r\n")
	f.Fuzz(func(t *testing.T, input string) {
		in := testVault(credential.Credential{Methods: []string{"GET"}, Paths: []string{"/v1/"}}, new([]string)).injectorFor(hostpattern.Target{Name: "api.example.com", Port: 443})
		in.secure = true
		_ = in.passRequests(stream{in: bufio.NewReader(strings.NewReader(input))}, writerFunc(func(p []byte) {
			if text := string(p); strings.Contains(text, "REAL") && !strings.Contains(input, "REAL") && !strings.HasPrefix(text, "GET /v1/") {
				t.Errorf("the server got %q", text)
			}
		}))
	})
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}
