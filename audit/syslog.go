package audit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"net"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"gsh/internal/sys/fsys"
)

const (
	// Priorities in the auth facility.
	syslogInfo, syslogWarning = 4<<3 | 6, 4<<3 | 4
	// rsyslog cuts a message at 8 KB by default, which would lose the hash.
	maxMessage = 8000
	// A stuck daemon may delay a call by this much for each append.
	syslogTimeout = 200 * time.Millisecond
)

// sentName is the file that holds the number of the last record that syslog has taken.
const sentName, sentFormat = "audit.sent", "gsh audit sent 1 %20d\n"

// sendToSyslog sends the records that were just written, after any that the daemon has missed.
func (l *Log) sendToSyslog(written []Entry) error {
	if err := l.sendUnsent(written); err != nil {
		return fmt.Errorf("the audit log is not reaching syslog: %w; start the daemon, or change audit.syslog", err)
	}
	return nil
}

func (l *Log) sendUnsent(written []Entry) (err error) {
	path := filepath.Join(l.dir, sentName)
	lock, err := fsys.TakeLock(path + ".lock")
	if err != nil {
		return err
	}
	defer lock.Release()
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	// What was logged before syslog was first switched on is not sent.
	sent, stored := written[0].Seq-1, make([]byte, 64)
	n, _ := file.Read(stored)
	_, _ = fmt.Sscanf(string(stored[:n]), sentFormat, &sent)
	defer func() {
		_, failed := file.WriteAt(fmt.Appendf(nil, sentFormat, sent), 0)
		err = cmp.Or(err, failed)
	}()

	conn, err := dialSyslog(l.options.Syslog)
	if err != nil {
		return err
	}
	defer conn.Close()
	unsent := slices.Values(written)
	if sent != written[0].Seq-1 {
		log, err := takeSnapshot(l.dir)
		if err != nil {
			return err
		}
		defer log.files.close()
		if sent > log.head.last.seq { // the log was deleted, and has begun again
			sent = 0
		}
		unsent = log.files.after(sent)
	}
	began := sent
	err = conn.SetWriteDeadline(time.Now().Add(syslogTimeout))
	for entry := range unsent {
		if _, err = conn.Write(syslogMessage(entry)); err != nil {
			break
		}
		sent = entry.Seq
	}
	if errors.Is(err, os.ErrDeadlineExceeded) && sent > began+int64(len(written)) {
		return nil // it is catching up, a part with each append
	}
	return err
}

func dialSyslog(socket string) (net.Conn, error) {
	conn, err := net.DialTimeout("unixgram", socket, syslogTimeout)
	if errors.Is(err, syscall.EPROTOTYPE) {
		return net.DialTimeout("unix", socket, syslogTimeout)
	}
	return conn, err
}

// after yields the readable records whose numbers are above seq.
func (files segments) after(seq int64) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for _, file := range files {
			if file.last.seq > 0 && file.last.seq <= seq {
				continue
			}
			for line, err := range file.lines(0) {
				found, ok := parseLink(line)
				if err != nil || !ok || found.seq <= seq {
					continue
				}
				entry, err := decode(file.Name(), line)
				if entry.Seq = found.seq; err == nil && !yield(entry) {
					return
				}
			}
		}
	}
}

// syslogMessage shortens a long record's texts but keeps its link, so that the
// collector can still vouch for the file.
func syslogMessage(entry Entry) []byte {
	priority := syslogInfo
	if entry.Refused() {
		priority = syslogWarning
	}
	line, link := entry.Line, entry.Line[bytes.LastIndex(entry.Line, []byte(seqKey)):]
	for limit := maxMessage / 2; len(line) > maxMessage && limit >= 16; limit /= 2 {
		line = append(appendBody(nil, &entry.Record, limit), link...)
	}
	return fmt.Appendf(nil, "<%d>%s gsh[%d]: %s", priority, entry.Time.Local().Format(time.Stamp), os.Getpid(), line)
}
