package proxy

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"gsh/internal/network/hostpattern"
	"gsh/internal/sys/safetext"
)

// request is what an HTTP client asks of the proxy.
type request struct {
	head
	method, version string
	kind            traffic
	target          hostpattern.Target
	path            string
	bodyLength      int64
}

func readRequest(client stream) (r request, err error) {
	if r.head, err = readHead(client.in); err != nil {
		return r, err
	}
	words := strings.Split(r.first, " ")
	if len(words) != 3 || words[2] != "HTTP/1.1" && words[2] != "HTTP/1.0" || strings.Contains(r.first, "\t") {
		return r, errors.New("not an HTTP/1 request")
	}
	r.method, r.version = words[0], words[2]
	if r.method == "CONNECT" {
		r.target, err = hostpattern.ParseTarget(words[1], 443)
		return r, err
	}
	url := hostpattern.SplitURL(words[1])
	if url.Scheme != "http" {
		return r, errors.New("this is a proxy: ask it for an http:// URL, or use CONNECT")
	}
	r.kind, r.path = plainHTTP, "/"+strings.TrimPrefix(url.Rest, "/")
	if r.target, err = hostpattern.ParseTarget(url.Authority, 80); err != nil {
		return r, err
	}
	r.bodyLength, err = r.head.bodyLength()
	return r, err
}

func (r request) opensWebSocket() bool {
	return r.kind == plainHTTP && r.bodyLength == 0 && strings.EqualFold(strings.Join(r.values("upgrade"), ","), "websocket")
}

// isFromJVM recognises the clients that no variable can make trust the proxy's certificates.
func (r request) isFromJVM() bool {
	agent := strings.Join(r.values("user-agent"), " ")
	return strings.Contains(agent, "Java") || strings.HasPrefix(agent, "Gradle/") || strings.HasPrefix(agent, "okhttp/")
}

func (r request) login() (given login) {
	for _, value := range r.values("proxy-authorization") {
		if pair, isBasic := basicLogin(value); isBasic {
			given.call, given.secret, _ = strings.Cut(pair, ":")
		}
	}
	return given
}

func (s *Server) serveHTTP(client stream, origin *Call) {
	r, err := readRequest(client)
	if err != nil {
		answer(client, "400 Bad Request", err)
		return
	}
	given := r.login()
	if !s.admits(client, given) {
		answer(client, "407 Proxy Authentication Required", errors.New("this proxy serves only commands in its sandbox"),
			field{"Proxy-Authenticate", `Basic realm="gsh"`})
		return
	}
	kind := r.kind
	if r.opensWebSocket() { // a company's proxy would drop the upgrade
		kind = tunnel
	}
	server, err := s.clientOf(given.call, origin).connect(r.target, kind)
	if IsRefusal(err) {
		answer(client, "403 Blocked by gsh", err)
		return
	}
	if err != nil {
		answer(client, "502 Bad Gateway", err)
		return
	}
	defer server.Close()
	if r.isFromJVM() && r.kind == tunnel {
		server.injector = nil
	}
	if r.kind == plainHTTP {
		exchange(client, server, r)
	} else if (head{first: "HTTP/1.1 200 Connection established"}).writeTo(client) == nil {
		server.carry(client)
	}
}

// exchange passes on one request and its response.
func exchange(client stream, server route, r request) {
	// The server must see the host that was checked, whatever the client's header says.
	host := strings.TrimSuffix(r.target.String(), ":80")
	r.drop("host")
	r.fields = append([]field{{"Host", host}}, r.fields...)
	upgrading := r.opensWebSocket()
	if r.lastOnConnection(); upgrading {
		r.drop("connection")
		r.fields = append(r.fields, field{"Connection", "Upgrade"}, field{"Upgrade", "websocket"})
	}
	if server.injector != nil {
		server.injector.inject(&r.head, r.method, r.path)
	}
	if server.via != nil {
		r.path = "http://" + host + r.path
		server.via.authorize(&r.head)
	}
	r.first = r.method + " " + r.path + " " + r.version
	toServer, toClient := countingWriter{server, &server.meter.sent}, countingWriter{client, &server.meter.received}
	if err := r.writeTo(toServer); err != nil {
		answer(client, "502 Bad Gateway", err)
		return
	}
	_ = client.SetReadDeadline(time.Time{})
	if !upgrading {
		go func() {
			if copyBody(toServer, client.in, r.bodyLength) != nil {
				closeWrite(server.Conn)
			}
			// A client that has left must not keep a silent server's connection open for ever.
			_, _ = io.Copy(io.Discard, client.in)
			_ = server.SetReadDeadline(time.Now().Add(handshakeTimeout))
		}()
	}
	for interim := true; interim; {
		response, err := readHead(server.in)
		if err != nil {
			answer(client, "502 Bad Gateway", err)
			return
		}
		if interim = strings.HasPrefix(response.status(), "1"); !interim {
			response.lastOnConnection()
		}
		if response.writeTo(toClient) != nil {
			return
		}
		if upgrading && strings.HasPrefix(response.status(), "101") {
			relay(client, server.stream, server.meter)
			return
		}
	}
	_ = copyCounting(client, server.stream, &server.meter.received)
	finish(client)
}

func answer(client stream, status string, cause error, fields ...field) {
	body := "gsh: " + safetext.Line(cause.Error()) + "\n"
	response := head{"HTTP/1.1 " + status, fields}
	response.add("Content-Type", "text/plain; charset=utf-8")
	response.add("Content-Length", strconv.Itoa(len(body)))
	response.lastOnConnection()
	if response.writeTo(client) == nil {
		_, _ = io.WriteString(client, body)
	}
	finish(client)
}
