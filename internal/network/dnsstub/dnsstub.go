// Package dnsstub is the name server that commands see. It asks nobody: each
// name gets a stand-in address, from which the name is read back when a program
// connects. So a query carries nothing out of the sandbox.
package dnsstub

import (
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"strings"
	"sync"

	"gsh/internal/network/hostpattern"
)

// The stand-ins are 198.18.0.0/15, which RFC 2544 keeps off the internet. Some
// clients distrust a name that leads to the loopback or a private network.
const (
	firstStandIn = 198<<24 | 18<<16 | 1
	standIns     = 1<<17 - 2
)

// Stub is a name server. The zero value is ready, and safe for concurrent use.
type Stub struct {
	// Hostname is this machine's name, which leads to the loopback.
	Hostname string

	mu      sync.Mutex
	numbers map[string]uint32
	names   []string
	// next is the number to give out. When all are taken, the oldest is used again.
	next uint32
}

// NameAt returns the name that an address stands in for.
func (s *Stub) NameAt(addr netip.Addr) (name string, found bool) {
	if !addr.Is4() {
		return "", false
	}
	number := binary.BigEndian.Uint32(addr.AsSlice()) - firstStandIn
	s.mu.Lock()
	defer s.mu.Unlock()
	if number >= uint32(len(s.names)) {
		return "", false
	}
	return s.names[number], true
}

func (s *Stub) standInFor(name string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	number, known := s.numbers[name]
	if !known {
		if s.numbers == nil {
			s.numbers = map[string]uint32{}
		}
		number, s.next = s.next, (s.next+1)%standIns
		if int(number) == len(s.names) {
			s.names = append(s.names, "")
		}
		delete(s.numbers, s.names[number])
		s.names[number], s.numbers[name] = name, number
	}
	return binary.BigEndian.AppendUint32(nil, firstStandIn+number)
}

// Numbers from RFC 1035.
const (
	headerSize = 12
	maxLabel   = 63

	// In the header's third byte.
	isResponse, opcode, authoritative, recursionDesired = 0x80, 0x78, 0x04, 0x01
	// In its fourth.
	recursionAvailable                         = 0x80
	noError, malformed, noName, notImplemented = 0, 1, 3, 4

	typeA, classInternet = 1, 1
	secondsToLive        = 60
)

// Answer returns the response to a query, or nil for what deserves none.
func (s *Stub) Answer(query []byte) []byte {
	if len(query) < headerSize || query[2]&isResponse != 0 {
		return nil
	}
	response := make([]byte, headerSize)
	copy(response, query[:2])
	response[2] = isResponse | authoritative | query[2]&(opcode|recursionDesired)
	with := func(code byte) []byte {
		response[3] = recursionAvailable | code
		return response
	}
	if query[2]&opcode != 0 {
		return with(notImplemented)
	}
	labels, end, ok := readQuestion(query)
	if !ok {
		return with(malformed)
	}
	response[5] = 1 // questions
	response = append(response, query[headerSize:end]...)
	target, isHost := hostIn(labels)
	if !isHost {
		return with(noName)
	}
	if kind, class := binary.BigEndian.Uint16(query[end-4:]), binary.BigEndian.Uint16(query[end-2:]); kind != typeA || class != classInternet {
		return with(noError)
	}
	address := []byte{127, 0, 0, 1}
	if !target.IsLoopback() && !strings.EqualFold(target.Name, s.Hostname) {
		address = s.standInFor(target.Name)
	}
	response[7] = 1 // answers
	const sameName = 0xc0
	response = append(response, sameName, headerSize, 0, typeA, 0, classInternet, 0, 0, 0, secondsToLive, 0, 4)
	response = append(response, address...)
	return with(noError)
}

// readQuestion returns the labels of a query's only question, and where it ends.
func readQuestion(query []byte) (labels []string, end int, ok bool) {
	const longestName, typeAndClass = 255, 4
	if binary.BigEndian.Uint16(query[4:]) != 1 {
		return nil, 0, false
	}
	for at := headerSize; at < min(len(query), headerSize+longestName); {
		size := int(query[at])
		if at++; size == 0 {
			return labels, at + typeAndClass, at+typeAndClass <= len(query)
		}
		if size > maxLabel || at+size > len(query) {
			break
		}
		labels, at = append(labels, string(query[at:at+size])), at+size
	}
	return nil, 0, false
}

// hostIn leaves out reverse lookups, and the names that RFC 6761 promises not to exist.
func hostIn(labels []string) (target hostpattern.Target, ok bool) {
	name := strings.Join(labels, ".")
	target, err := hostpattern.NewTarget(name, 0)
	if err != nil || target.Name == "" || strings.Count(name, ".") != len(labels)-1 {
		return target, false
	}
	under := func(zone string) bool { return strings.HasSuffix("."+target.Name, "."+zone) }
	return target, !under("invalid") && !under("in-addr.arpa") && !under("ip6.arpa")
}

// ServePackets answers queries over UDP, until the socket is closed.
func (s *Stub) ServePackets(socket net.PacketConn) {
	for query := make([]byte, 1500); ; {
		n, client, err := socket.ReadFrom(query)
		if err != nil {
			return
		}
		if response := s.Answer(query[:n]); response != nil {
			_, _ = socket.WriteTo(response, client) // the client asks again
		}
	}
}

// ServeStream answers the queries on one TCP connection.
func (s *Stub) ServeStream(client io.ReadWriter) {
	for {
		var size [2]byte
		if _, err := io.ReadFull(client, size[:]); err != nil {
			return
		}
		query := make([]byte, binary.BigEndian.Uint16(size[:]))
		if _, err := io.ReadFull(client, query); err != nil {
			return
		}
		response := s.Answer(query)
		if response == nil {
			return
		}
		if _, err := client.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(response))), response...)); err != nil {
			return
		}
	}
}
