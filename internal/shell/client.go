//go:build unix

package shell

import (
	"errors"
	"fmt"
	"sync"

	"gsh/internal/wire"
	"gsh/interp"
)

// client asks the supervisor. It connects on first use, and again when a
// warden has taken over from the supervisor.
type client struct {
	address string
	mu      sync.Mutex
	conn    *wire.Conn
}

var errRefused = errors.New("refused")

// ask returns errRefused, with the reason already shown, unless the supervisor
// agrees. A supervisor that cannot be reached refuses everything.
func (c *client) ask(request *wire.Request) (wire.Reply, []int, error) {
	reply, fds, err := c.exchange(request)
	if err != nil {
		notify(fmt.Sprintf("gsh: denied: cannot reach this call's supervisor: %v\n  Nothing more can run here. Start the command again.\n", err))
		return reply, nil, errRefused
	}
	notify(reply.Notice)
	if reply.Outcome == wire.Refused && reply.Skipped {
		return reply, nil, interp.ErrSkipped
	}
	if reply.Outcome == wire.Refused {
		return reply, nil, errRefused
	}
	return reply, fds, nil
}

func (c *client) exchange(request *wire.Request) (reply wire.Reply, fds []int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for range 2 {
		if c.conn == nil {
			if c.conn, err = wire.Dial(c.address); err != nil {
				break
			}
		}
		if err = c.conn.Send(request, request.Descriptors...); err == nil {
			fds, err = c.conn.Receive(&reply)
		}
		if err == nil {
			break
		}
		c.conn.Close()
		c.conn = nil
	}
	return reply, fds, err
}
