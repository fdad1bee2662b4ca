package audit

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"
	"time"
)

const (
	// Priorities in the auth facility.
	syslogInfo, syslogWarning = 4<<3 | 6, 4<<3 | 4
	// rsyslog cuts a message at 8 KB by default, which would lose the hash.
	maxMessage = 8000
	// A stuck daemon may delay a call by this much for each append.
	syslogTimeout = 200 * time.Millisecond
)

func sendToSyslog(socket string, entries []Entry) error {
	conn, err := net.DialTimeout("unixgram", socket, syslogTimeout)
	if errors.Is(err, syscall.EPROTOTYPE) {
		conn, err = net.DialTimeout("unix", socket, syslogTimeout)
	}
	if err == nil {
		defer conn.Close()
		err = conn.SetWriteDeadline(time.Now().Add(syslogTimeout))
	}
	for i := 0; err == nil && i < len(entries); i++ {
		_, err = conn.Write(syslogMessage(entries[i]))
	}
	if err != nil {
		return fmt.Errorf("the audit log is not reaching syslog: %w; start the daemon, or change audit.syslog", err)
	}
	return nil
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
