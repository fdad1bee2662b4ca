package proxy

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// head is the first line and the fields of an HTTP/1 request or response.
type head struct {
	first  string
	fields []field
}

type field struct{ name, value string }

// maxHead is the most that a head may take, in bytes.
const maxHead = 64 << 10

func readHead(in *bufio.Reader) (h head, err error) {
	budget := maxHead
	if h.first, err = readLine(in, &budget); err != nil {
		return h, err
	}
	h.fields, err = readFields(in, &budget)
	return h, err
}

func readFields(in *bufio.Reader, budget *int) (fields []field, err error) {
	for {
		line, err := readLine(in, budget)
		if err != nil || line == "" {
			return fields, err
		}
		name, value, ok := strings.Cut(line, ":")
		if !ok || name == "" || strings.ContainsAny(name, " \t") {
			return nil, errors.New("malformed header")
		}
		fields = append(fields, field{name, strings.Trim(value, " \t")})
	}
}

// readLine refuses control characters, on which the next server might split
// the line differently.
func readLine(in *bufio.Reader, budget *int) (string, error) {
	var line []byte
	for ; *budget > 0; *budget-- {
		c, err := in.ReadByte()
		switch afterCR := len(line) > 0 && line[len(line)-1] == '\r'; {
		case err != nil:
			return "", err
		case c == '\n':
			return strings.TrimSuffix(string(line), "\r"), nil
		case afterCR, c < ' ' && c != '\t' && c != '\r':
			return "", errors.New("not HTTP: a line holds a control character")
		}
		line = append(line, c)
	}
	return "", fmt.Errorf("the headers are longer than %d KiB", maxHead>>10)
}

func (h head) values(name string) []string {
	var values []string
	for _, f := range h.fields {
		if strings.EqualFold(f.name, name) {
			values = append(values, f.value)
		}
	}
	return values
}

func (h *head) add(name, value string) { h.fields = append(h.fields, field{name, value}) }

func (h *head) drop(names ...string) {
	h.fields = slices.DeleteFunc(h.fields, func(f field) bool { return slices.Contains(names, strings.ToLower(f.name)) })
}

// lastOnConnection replaces what h says about its connection: each connection
// carries one request, so that no second one can name another host.
func (h *head) lastOnConnection() {
	h.drop("connection", "proxy-connection", "keep-alive", "upgrade", "proxy-authorization")
	h.add("Connection", "close")
}

// status returns a response's code and phrase.
func (h head) status() string {
	_, status, _ := strings.Cut(h.first, " ")
	return status
}

func (h head) writeTo(w io.Writer) error {
	text := []byte(h.first + "\r\n")
	for _, f := range h.fields {
		text = append(text, f.name+": "+f.value+"\r\n"...)
	}
	_, err := w.Write(append(text, "\r\n"...))
	return err
}

// chunked stands for the length of a body that comes in chunks.
const chunked = -1

// bodyLength refuses a request whose end two servers could disagree about.
func (h head) bodyLength() (int64, error) {
	lengths, codings := h.values("content-length"), h.values("transfer-encoding")
	switch {
	case len(lengths)+len(codings) == 0:
		return 0, nil
	case len(lengths)+len(codings) > 1:
	case len(codings) == 1 && strings.EqualFold(codings[0], "chunked") && strings.HasSuffix(h.first, "/1.1"):
		return chunked, nil
	case len(lengths) == 1:
		if n, err := strconv.ParseUint(lengths[0], 10, 63); err == nil {
			return int64(n), nil
		}
	}
	return 0, errors.New("the length of the request's body is unclear")
}

// copyBody copies exactly one body.
func copyBody(to io.Writer, from *bufio.Reader, length int64) error {
	if length != chunked {
		_, err := io.CopyN(to, from, length)
		return err
	}
	for {
		budget := maxHead
		line, err := readLine(from, &budget)
		if err != nil {
			return err
		}
		digits, _, _ := strings.Cut(line, ";")
		size, err := strconv.ParseUint(strings.TrimSpace(digits), 16, 63)
		if err != nil {
			return err
		}
		if size == 0 {
			trailers, err := readFields(from, &budget)
			if err != nil {
				return err
			}
			return head{"0", trailers}.writeTo(to)
		}
		if _, err := fmt.Fprintf(to, "%x\r\n", size); err != nil {
			return err
		}
		if _, err := io.CopyN(to, from, int64(size)); err != nil {
			return err
		}
		if line, err := readLine(from, &budget); err != nil || line != "" {
			return errors.New("malformed chunk")
		}
		if _, err := io.WriteString(to, "\r\n"); err != nil {
			return err
		}
	}
}
