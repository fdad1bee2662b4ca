//go:build unix

package prompt

import (
	"sync"
	"time"

	"github.com/chzyer/readline"

	"gsh/internal/sys/term"
)

// lastLook is how long Enter waits for the colour of the finished line.
const lastLook = 30 * time.Millisecond

// colourist finds a line's colour in the background, so that typing never
// waits for it. A nil colourist leaves the line plain.
type colourist struct {
	judge func(text string) term.Style
	wake  func()

	mu sync.Mutex
	// wanted is the latest text, and judged the one to which colour belongs.
	wanted, judged string
	colour         term.Style
	// idle is closed when the worker has nothing left to do.
	idle chan struct{}
}

func (c *colourist) ask(line *readline.RuneBuffer) {
	if c == nil {
		return
	}
	text := fromRunes(line.Runes())
	c.mu.Lock()
	defer c.mu.Unlock()
	if text == c.wanted {
		return
	}
	c.wanted = text
	if c.idle == nil {
		c.idle = make(chan struct{})
		go c.work()
	}
}

func (c *colourist) work() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.judged != c.wanted {
		text := c.wanted
		c.mu.Unlock()
		colour := c.judge(text)
		c.mu.Lock()
		c.judged, c.colour = text, colour
		c.wake()
	}
	close(c.idle)
	c.idle = nil
}

// current may lag a key or two behind the line.
func (c *colourist) current() term.Style {
	if c == nil {
		return ""
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.colour
}

// settle makes sure that a finished line does not keep the colour of its
// beginning. A line that arrived all at once is left as it is.
func (c *colourist) settle(line *readline.RuneBuffer) {
	if c.current() == "" {
		return
	}
	c.ask(line)
	c.mu.Lock()
	idle := c.idle
	c.mu.Unlock()
	if idle != nil {
		select {
		case <-idle:
		case <-time.After(lastLook):
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.judged != c.wanted {
		c.colour = ""
	}
}
