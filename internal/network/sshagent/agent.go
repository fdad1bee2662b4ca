// Package sshagent is the ssh agent that a granted command gets in place of the
// user's keys. It lists keys and signs, and does nothing else. The keys stay
// with the user's own agent, or with an ssh-agent that it starts outside the
// sandbox for the key files.
package sshagent

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"slices"
	"time"
)

// Agent answers the clients of one command.
type Agent struct {
	// Upstreams return the sockets of the agents that hold keys, or "".
	Upstreams []func() string
}

// Numbers from the protocol (draft-ietf-sshm-ssh-agent).
const (
	failure      = 5
	listRequest  = 11
	listResponse = 12
	signRequest  = 13
	signResponse = 14
	extension    = 27

	largestMessage = 256 << 10
)

// Serve answers one client until it leaves.
func (a *Agent) Serve(client net.Conn) {
	var upstreams []net.Conn
	for _, socket := range a.Upstreams {
		if conn, err := net.DialTimeout("unix", socket(), time.Second); err == nil {
			defer conn.Close()
			upstreams = append(upstreams, conn)
		}
	}
	for {
		request := receive(client)
		if request == nil || send(client, answer(request, upstreams)) != nil {
			return
		}
	}
}

func answer(request []byte, upstreams []net.Conn) []byte {
	first, _ := cutString(request[1:])
	switch {
	case request[0] == listRequest:
		return listKeys(upstreams)
	case request[0] == signRequest:
		for _, upstream := range upstreams {
			// Only the first that holds the key is asked: it may be the user who says no.
			if slices.ContainsFunc(keysOf(upstream), func(k key) bool { return bytes.Equal(k.blob, first) }) {
				if response := ask(upstream, request); response != nil && response[0] == signResponse {
					return response
				}
				break
			}
		}
	case request[0] == extension && string(first) == "session-bind@openssh.com":
		// It tells an agent where the client logs in, which a key may be limited to.
		response := []byte{failure}
		for _, upstream := range upstreams {
			if bound := ask(upstream, request); bound != nil && bound[0] != failure {
				response = bound
			}
		}
		return response
	}
	return []byte{failure}
}

type key struct{ blob, comment []byte }

func keysOf(upstream net.Conn) (keys []key) {
	const header = 5 // the type, and the number of keys
	response := ask(upstream, []byte{listRequest})
	if len(response) < header || response[0] != listResponse {
		return nil
	}
	for rest := response[header:]; len(rest) > 0; {
		var k key
		k.blob, rest = cutString(rest)
		k.comment, rest = cutString(rest)
		keys = append(keys, k)
	}
	return keys
}

// listKeys names each key once, since a server allows only a few tries.
func listKeys(upstreams []net.Conn) []byte {
	var list []byte
	listed := map[string]bool{}
	for _, upstream := range upstreams {
		for _, k := range keysOf(upstream) {
			if !listed[string(k.blob)] {
				listed[string(k.blob)], list = true, appendString(appendString(list, k.blob), k.comment)
			}
		}
	}
	return append(binary.BigEndian.AppendUint32([]byte{listResponse}, uint32(len(listed))), list...)
}

func ask(upstream net.Conn, request []byte) []byte {
	if send(upstream, request) != nil {
		return nil
	}
	return receive(upstream)
}

func send(to io.Writer, message []byte) error {
	_, err := to.Write(appendString(nil, message))
	return err
}

// receive returns nil in place of a message that is empty, too large or cut short.
func receive(from io.Reader) []byte {
	var header [4]byte
	_, err := io.ReadFull(from, header[:])
	size := binary.BigEndian.Uint32(header[:])
	if err != nil || size == 0 || size > largestMessage {
		return nil
	}
	message := make([]byte, size)
	if _, err := io.ReadFull(from, message); err != nil {
		return nil
	}
	return message
}

func appendString(to, text []byte) []byte {
	return append(binary.BigEndian.AppendUint32(to, uint32(len(text))), text...)
}

// cutString returns nothing at all when data is too short.
func cutString(data []byte) (text, rest []byte) {
	if len(data) < 4 || uint64(binary.BigEndian.Uint32(data)) > uint64(len(data)-4) {
		return nil, nil
	}
	end := 4 + binary.BigEndian.Uint32(data)
	return data[4:end], data[end:]
}
