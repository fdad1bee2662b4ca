package proxy

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"gsh/internal/network/hostpattern"
	"gsh/internal/sys/environ"
)

// parent is a proxy further on: the company's or, for Connect, gsh's own.
type parent struct {
	address        hostpattern.Target
	socks          bool
	user, password string
}

// HostSettings returns the entries of env that a Server reads. Servers with
// different settings are not interchangeable.
func HostSettings(env environ.List) environ.List {
	return env.Without(func(name string) bool { return !isProxyVariable(name) })
}

func isProxyVariable(name string) bool {
	switch name {
	case "http_proxy", "https_proxy", "all_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY":
		return true
	}
	return false
}

func eitherCase(env environ.List, name string) string {
	return cmp.Or(env.Get(name), env.Get(strings.ToUpper(name)))
}

// parentFor returns the proxy that env names for target, or nil for a direct connection.
func parentFor(env environ.List, target hostpattern.Target, kind traffic) (*parent, error) {
	name := "https_proxy"
	if kind == plainHTTP || target.Port == 80 {
		name = "http_proxy"
	}
	if eitherCase(env, name) == "" {
		name = "all_proxy"
	}
	text := eitherCase(env, name)
	if text == "" || target.IsLoopback() || bypasses(eitherCase(env, "no_proxy"), target) {
		return nil, nil
	}
	p, err := parseParent(text)
	if err != nil {
		// Without the value, which may hold a password.
		return nil, fmt.Errorf("cannot use the proxy in %s: %w", name, err)
	}
	return p, nil
}

func parseParent(text string) (*parent, error) {
	url := hostpattern.SplitURL(strings.TrimSpace(text))
	p, port := new(parent), uint16(80)
	switch url.Scheme {
	case "", "http":
	case "socks5", "socks5h":
		p.socks, port = true, 1080
	default:
		return nil, fmt.Errorf("gsh chains to http:// and socks5:// proxies, not to %+.20q", url.Scheme)
	}
	user, password, _ := strings.Cut(url.User, ":")
	p.user, p.password = unescape(user), unescape(password)
	var err error
	p.address, err = hostpattern.ParseTarget(url.Authority, port)
	return p, err
}

func unescape(text string) string {
	var out []byte
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && i+2 < len(text) {
			if n, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, i = byte(n), i+2
			}
		}
		out = append(out, c)
	}
	return string(out)
}

// bypasses reports whether a NO_PROXY list names target. As in curl, a name
// covers the names below it, with or without a leading dot.
func bypasses(noProxy string, target hostpattern.Target) bool {
	for entry := range strings.FieldsFuncSeq(noProxy, func(r rune) bool { return r == ',' || r == ' ' }) {
		entry = strings.TrimPrefix(strings.TrimPrefix(entry, "*."), ".")
		for _, text := range []string{entry, "*." + entry} {
			if p, err := hostpattern.Parse(text); err == nil && (hostpattern.List{p}).Allows(target) {
				return true
			}
		}
	}
	return false
}

func (p *parent) connect(target hostpattern.Target, kind traffic) (route, error) {
	addrs := []netip.Addr{p.address.Addr}
	var err error
	if p.address.Name != "" {
		addrs, err = resolve(p.address.Name)
	}
	var conn net.Conn
	if err == nil {
		conn, err = dialFirst(addrs, p.address.Port)
	}
	if err != nil {
		return route{}, fmt.Errorf("cannot reach the proxy %s: %w", p.address, err)
	}
	way := route{stream: newStream(conn)}
	_ = conn.SetDeadline(time.Now().Add(handshakeTimeout))
	switch {
	case p.socks:
		err = p.askSOCKS(way.stream, target)
	case kind == tunnel:
		err = p.askTunnel(way.stream, target)
	default:
		way.via = p
	}
	if err != nil {
		conn.Close()
		return route{}, fmt.Errorf("the proxy %s did not connect to %s: %w", p.address, target, err)
	}
	_ = conn.SetDeadline(time.Time{})
	return way, nil
}

func (p *parent) askTunnel(conn stream, target hostpattern.Target) error {
	request := head{first: "CONNECT " + target.String() + " HTTP/1.1", fields: []field{{"Host", target.String()}}}
	p.authorize(&request)
	if err := request.writeTo(conn); err != nil {
		return err
	}
	answer, err := readHead(conn.in)
	if err == nil && !strings.HasPrefix(answer.status(), "2") {
		err = fmt.Errorf("it answered %+.80q", answer.status())
	}
	return err
}

func (p *parent) authorize(request *head) {
	if p.user != "" {
		request.add("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(p.user+":"+p.password)))
	}
}
