//go:build unix

package shell

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/signals"
	"gsh/internal/wire"
)

// Stub is the wire.Stub role. To the script it is the granted program: it can
// be waited for, signalled and killed.
func Stub(args []string) int {
	c := &client{address: args[0]}
	return c.relay(&wire.Request{Kind: wire.Run, Path: args[1], Args: args[2:], Env: os.Environ()})
}

// relay has the supervisor start a process on this one's descriptors, passes
// signals on to it, and ends as it does.
func (c *client) relay(request *wire.Request) int {
	request.Dir, _ = unix.Getwd() // the supervisor refuses an empty one
	request.Descriptors = wire.Inherited()
	request.Umask = unix.Umask(0)
	incoming := signals.Catch()
	// The first reply comes before the process starts, so a retry never runs it twice.
	reply, _, err := c.exchange(request)
	if err == nil && reply.Outcome == wire.Allowed {
		go func() {
			for signal := range incoming {
				_ = c.conn.Send(&wire.Request{Kind: wire.Signal, Signal: signal.(syscall.Signal)}) // Receive reports the loss
			}
		}()
		_, err = c.conn.Receive(&reply)
	}
	notify(reply.Notice)
	switch {
	case err != nil:
		notify("gsh: lost this command's supervisor: " + err.Error() + "\n")
		return wire.StatusNoGuards
	case reply.Outcome == wire.Exited:
		return reply.Status
	case reply.Outcome == wire.Killed:
		return signals.Die(reply.Signal)
	}
	return wire.StatusRefused
}
