package proxy

import (
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"gsh/internal/network/credential"
)

// carry joins a client to a server that may get credentials. It opens TLS and
// reads HTTP/1 requests. Any other protocol, and every response, passes as it is.
func (in *injector) carry(client, server stream, m *meter) {
	const handshakeRecord = 0x16
	needsTLS := func(c *credential.Credential) bool { return !c.Cleartext }
	switch opening := clientOpening(client, server); {
	case isRequest(opening):
		in.carryRequests(client, server, m)
	case len(opening) > 0 && opening[0] == handshakeRecord && !in.secure && slices.ContainsFunc(in.credentials, needsTLS):
		if client, server, ok := in.openTLS(client, server); ok {
			in.secure = true
			in.carry(client, server, m)
		}
	default:
		relay(client, server, m)
	}
}

// clientOpening returns the client's first bytes without taking them, or none if the server speaks first.
func clientOpening(client, server stream) []byte {
	_ = client.SetDeadline(time.Time{})
	serverPeeked := make(chan struct{})
	go func() {
		defer close(serverPeeked)
		_, _ = server.in.Peek(1)
		_ = client.SetReadDeadline(time.Now())
	}()
	_, _ = client.in.Peek(1)
	_ = server.SetReadDeadline(time.Now())
	<-serverPeeked
	_ = client.SetDeadline(time.Time{})
	_ = server.SetDeadline(time.Time{})
	opening, _ := client.in.Peek(client.in.Buffered())
	return opening
}

func isRequest(opening []byte) bool {
	method, _, found := bytes.Cut(opening, []byte(" /"))
	return found && len(method) > 0 && len(bytes.Trim(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")) == 0
}

// openTLS verifies the server before it shows the client a certificate.
func (in *injector) openTLS(client, server stream) (plainClient, plainServer stream, ok bool) {
	name := in.credentials[0].Name
	toClient := &batchedWriter{stream: client}
	var outer *tls.Conn
	var serverErr error
	inner := tls.Server(toClient, &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		protocols := hello.SupportedProtos
		if slices.Contains(protocols, "http/1.1") {
			protocols = []string{"http/1.1"}
		}
		outer = tls.Client(newBatchedReader(server, toClient), &tls.Config{ServerName: in.serverName(hello), RootCAs: in.Trust.Roots(), NextProtos: protocols})
		serverErr = outer.Handshake()
		if err := errors.Join(serverErr, toClient.release()); err != nil {
			return nil, err
		}
		certificate, err := in.Trust.CertificateFor(in.target)
		if err != nil {
			return nil, err
		}
		return &tls.Config{
			Certificates: []tls.Certificate{*certificate}, NextProtos: strings.Fields(outer.ConnectionState().NegotiatedProtocol),
			SessionTicketsDisabled: true, DynamicRecordSizingDisabled: true,
		}, nil
	}})
	_ = client.SetDeadline(time.Now().Add(handshakeTimeout))
	_ = server.SetDeadline(time.Now().Add(handshakeTimeout))
	switch err := inner.Handshake(); {
	case serverErr != nil:
		in.withhold(name, "gsh could not verify the server: "+serverErr.Error())
		return client, server, false
	case err != nil:
		if outer != nil && !errors.Is(err, io.EOF) {
			in.withhold(name, "the program does not trust the certificate authority in $SSL_CERT_FILE, with which gsh opens TLS to this host")
		}
		return client, server, false
	}
	return newBulkStream(batchedTLS{inner, toClient}), newBulkStream(outer), true
}

// serverName takes the client's word only for how localhost is spelt.
func (in *injector) serverName(hello *tls.ClientHelloInfo) string {
	switch {
	case !in.target.IsLocalhost():
	case hello.ServerName == "localhost":
		return hello.ServerName
	case in.target.Name != "":
		return "127.0.0.1"
	}
	return in.target.Host()
}

func (in *injector) carryRequests(client, server stream, m *meter) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		pump(client, server, &m.received)
	}()
	if err := in.passRequests(client, countingWriter{server, &m.sent}); err != nil && !errors.Is(err, io.EOF) {
		client.Close()
		server.Close()
	}
	pump(server, client, &m.sent)
	<-done
}

// passRequests returns when the client has no more, or what follows may be no HTTP.
func (in *injector) passRequests(client stream, server io.Writer) error {
	for {
		h, err := readHead(client.in)
		if err != nil {
			return err
		}
		length, err := h.bodyLength()
		words := strings.Split(h.first, " ")
		if err != nil || len(words) != 3 {
			return errors.New("not an HTTP/1 request")
		}
		in.inject(&h, words[0], words[1])
		if err := h.writeTo(server); err != nil {
			return err
		}
		if words[0] == "CONNECT" || h.values("upgrade") != nil {
			return nil
		}
		// A server that ignores such a body reads it as the start of a request,
		// which the next one's credential would then complete.
		if length != 0 && takesNoBody(words[0]) && in.isLimited() {
			return nil
		}
		if err := copyBody(server, client.in, length); err != nil {
			return err
		}
	}
}

func (in *injector) isLimited() bool {
	return slices.ContainsFunc(in.credentials, func(c *credential.Credential) bool { return len(c.Methods)+len(c.Paths) > 0 })
}
