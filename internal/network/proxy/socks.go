package proxy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/netip"

	"gsh/internal/network/hostpattern"
)

// Numbers from RFC 1928 and RFC 1929.
const (
	socksVersion = 5
	loginVersion = 1

	noLogin       = 0
	passwordLogin = 2
	noMethod      = 0xff

	connectCommand = 1

	ipv4Address = 1
	nameAddress = 3
	ipv6Address = 4

	succeeded      = 0
	failed         = 1
	notAllowed     = 2
	unreachable    = 4
	unknownCommand = 7
)

// socksConn keeps the first error, so that a dialogue is checked once, at its end.
type socksConn struct {
	stream
	err error
}

func (c *socksConn) take(n int) []byte {
	data := make([]byte, n)
	if c.err == nil {
		_, c.err = io.ReadFull(c.in, data)
	}
	return data
}

func (c *socksConn) takeCounted() []byte { return c.take(int(c.take(1)[0])) }

func (c *socksConn) takeAddress() (host string, port uint16) {
	switch kind := c.take(1)[0]; {
	case kind == ipv4Address:
		host = netip.AddrFrom4([4]byte(c.take(4))).String()
	case kind == ipv6Address:
		host = netip.AddrFrom16([16]byte(c.take(16))).String()
	case kind == nameAddress:
		host = string(c.takeCounted())
	case c.err == nil:
		c.err = errors.New("unknown SOCKS address type")
	}
	return host, binary.BigEndian.Uint16(c.take(2))
}

func (c *socksConn) send(data ...byte) {
	if c.err == nil {
		_, c.err = c.Write(data)
	}
}

func (c *socksConn) reply(code byte) { c.send(socksVersion, code, 0, ipv4Address, 0, 0, 0, 0, 0, 0) }

func (s *Server) serveSOCKS(client stream, origin *Call) {
	c := &socksConn{stream: client}
	given, admitted := s.loginSOCKS(c)
	if !admitted {
		return
	}
	command := c.take(3)[1]
	target, err := hostpattern.NewTarget(c.takeAddress())
	switch {
	case c.err != nil:
		return
	case err != nil || target.Port == 0:
		c.reply(failed)
		return
	case command != connectCommand:
		c.reply(unknownCommand)
		return
	}
	server, err := s.clientOf(given.call, origin).connect(target, tunnel)
	if IsRefusal(err) {
		c.reply(notAllowed)
		return
	}
	if err != nil {
		c.reply(unreachable)
		return
	}
	defer server.Close()
	c.reply(succeeded)
	server.carry(client)
}

func (s *Server) loginSOCKS(c *socksConn) (given login, admitted bool) {
	c.take(1)
	methods := c.takeCounted()
	switch {
	case bytes.IndexByte(methods, passwordLogin) >= 0:
		c.send(socksVersion, passwordLogin)
		c.take(1)
		given = login{call: string(c.takeCounted()), secret: string(c.takeCounted())}
		if !s.admits(c.stream, given) {
			c.send(loginVersion, failed)
			return given, false
		}
		c.send(loginVersion, succeeded)
	case bytes.IndexByte(methods, noLogin) >= 0 && s.admits(c.stream, given):
		c.send(socksVersion, noLogin)
	default:
		c.send(socksVersion, noMethod)
		return given, false
	}
	return given, c.err == nil
}

func (p *parent) askSOCKS(conn stream, target hostpattern.Target) error {
	counted := func(to []byte, text string) []byte { return append(append(to, byte(len(text))), text...) }
	c := &socksConn{stream: conn}
	method := byte(noLogin)
	if p.user != "" {
		method = passwordLogin
	}
	if len(p.user) > 0xff || len(p.password) > 0xff {
		return errors.New("SOCKS allows 255 bytes for a user name or password")
	}
	c.send(socksVersion, 2, noLogin, method)
	switch c.take(2)[1] {
	case noLogin:
	case passwordLogin:
		c.send(counted(counted([]byte{loginVersion}, p.user), p.password)...)
		if c.take(2)[1] != succeeded {
			return errors.New("it refused the password")
		}
	default:
		return errors.New("it wants a login")
	}
	ask := counted([]byte{socksVersion, connectCommand, 0, nameAddress}, target.Host())
	c.send(binary.BigEndian.AppendUint16(ask, target.Port)...)
	if code := c.take(3)[1]; code != succeeded {
		return fmt.Errorf("it answered with SOCKS error %d", code)
	}
	c.takeAddress()
	return c.err
}
