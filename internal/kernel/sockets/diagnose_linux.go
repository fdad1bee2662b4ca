package sockets

import (
	"encoding/binary"
	"syscall"

	"golang.org/x/sys/unix"
)

// diagnose sends a request on a socket of sock_diag(7), and visits each answer,
// which has at least the given size.
func diagnose(fd int, kind uint16, request []byte, size int, visit func(data []byte)) error {
	header, err := binary.Append(nil, binary.NativeEndian, unix.NlMsghdr{
		Len: uint32(unix.SizeofNlMsghdr + len(request)), Type: kind, Flags: unix.NLM_F_REQUEST | unix.NLM_F_DUMP,
	})
	if err != nil {
		return err
	}
	if _, err := unix.Write(fd, append(header, request...)); err != nil {
		return err
	}
	for buffer := make([]byte, 8192); ; {
		n, err := unix.Read(fd, buffer)
		if err != nil {
			return err
		}
		messages, err := syscall.ParseNetlinkMessage(buffer[:n])
		if err != nil {
			return err
		}
		for _, message := range messages {
			switch data := message.Data; {
			case message.Header.Type == unix.NLMSG_DONE && len(data) >= 4 && binary.NativeEndian.Uint32(data) == 0:
				return nil
			case message.Header.Type != kind || len(data) < size:
				return unix.EPROTO
			}
			visit(message.Data)
		}
	}
}

// BoundFiles returns the inodes of the files that unix sockets are bound to, in
// the network of a sock_diag socket.
func BoundFiles(diagnosis int) (inodes []uint32, err error) {
	const requestSize, statesAt, showAt, showFile = 24, 4, 12, 2 // struct unix_diag_req
	request := make([]byte, requestSize)
	request[0] = unix.AF_UNIX
	binary.NativeEndian.PutUint32(request[statesAt:], ^uint32(0))
	binary.NativeEndian.PutUint32(request[showAt:], showFile)
	// struct unix_diag_msg, and the attribute UNIX_DIAG_VFS if it has a file.
	const size, kindAt, inodeAt, hasFile = 16, 18, 20, 1
	err = diagnose(diagnosis, unix.SOCK_DIAG_BY_FAMILY, request, size, func(data []byte) {
		if len(data) >= inodeAt+4 && binary.NativeEndian.Uint16(data[kindAt:]) == hasFile {
			inodes = append(inodes, binary.NativeEndian.Uint32(data[inodeAt:]))
		}
	})
	return inodes, err
}
