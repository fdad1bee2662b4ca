package proxy

import (
	"bufio"
	"crypto/tls"
	"errors"
	"net"
	"sync"
)

// crypto/tls makes a system call for each record of 16 KiB, on both connections.
// These types pass a download on in batches of what has arrived together.

const batchSize = 256 << 10

// batchedWriter holds writes back between hold and release.
type batchedWriter struct {
	stream
	mu      sync.Mutex
	holding bool
	held    []byte
}

func (w *batchedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.holding {
		w.held = append(w.held, p...)
		return len(p), nil
	}
	return w.stream.Write(p)
}

func (w *batchedWriter) hold() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.holding = true
}

func (w *batchedWriter) release() (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.held) > 0 {
		_, err = w.stream.Write(w.held)
	}
	w.holding, w.held = false, w.held[:0]
	return err
}

// batchedReader has a writer hold back for as long as there is more to read without waiting.
type batchedReader struct {
	stream
	feeds *batchedWriter
}

func newBatchedReader(from stream, feeds *batchedWriter) batchedReader {
	return batchedReader{stream{from.Conn, bufio.NewReaderSize(from.in, batchSize)}, feeds}
}

func (r batchedReader) Read(p []byte) (int, error) {
	if r.in.Buffered() == 0 {
		if err := r.feeds.release(); err != nil {
			return 0, err
		}
	}
	n, err := r.in.Read(p)
	if r.in.Buffered() > 0 {
		r.feeds.hold()
	}
	return n, err
}

// batchedTLS is TLS over a batchedWriter, which must let go before the end.
type batchedTLS struct {
	*tls.Conn
	below *batchedWriter
}

func (c batchedTLS) CloseWrite() error { return errors.Join(c.below.release(), c.Conn.CloseWrite()) }

func (c batchedTLS) Close() error { return errors.Join(c.below.release(), c.Conn.Close()) }

// newBulkStream has room for a whole record.
func newBulkStream(conn net.Conn) stream { return stream{conn, bufio.NewReaderSize(conn, 16<<10)} }
