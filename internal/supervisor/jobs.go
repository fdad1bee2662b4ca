//go:build unix

package supervisor

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"gsh/audit"
	"gsh/internal/steering"
	"gsh/internal/supervisor/relay"
	"gsh/internal/supervisor/wardens"
	"gsh/internal/wire"
	"gsh/internal/wire/codec"
)

// leftovers are the descriptors that a warden takes over, besides the listeners.
type leftovers struct {
	// record holds the lock on the warden's record, if that could be stored.
	record []int
	// output is the file for what jobs write, followed by the relay's pipes.
	output []int
}

// Fields carries only how many there are. The message has them after the listeners.
func (l *leftovers) Fields(c *codec.Codec) {
	codec.List(c, &l.record, codec.Integer)
	codec.List(c, &l.output, codec.Integer)
}

func (l *leftovers) all() []int { return slices.Concat(l.record, l.output) }

// takeFrom replaces the sender's numbers with those received, and returns the rest.
func (l *leftovers) takeFrom(fds []int) (listeners []int) {
	listeners = fds[:len(fds)-len(l.all())]
	copy(l.output, fds[len(listeners)+copy(l.record, fds[len(listeners):]):])
	return listeners
}

func (g *guard) wardens() wardens.Folder { return wardens.In(g.here.User.StateOf(g.here.Workspace)) }

// leaveJobs records the jobs that outlive a call, and tells where their output goes.
func (g *guard) leaveJobs(h *handover, pipes []int) (left leftovers) {
	record := wardens.Record{Call: h.callID, Session: h.session.Text, Command: audit.Redact(h.command), Members: h.members}
	if len(pipes) > 0 {
		// The sandbox hides gsh's own folders, and the agent has to read this.
		file, err := os.CreateTemp("", "gsh-"+h.callID+"-*.log")
		if err == nil {
			record.Output = file.Name()
			g.say(steering.Note{
				Headline: "still running", Subject: h.command,
				Closing: []string{"The call has ended, and its jobs go on. Their later output goes to " + record.Output},
			}.String())
		} else {
			g.warn("the later output of this call's jobs is dropped: %v", err)
			file, _ = os.OpenFile(os.DevNull, os.O_WRONLY, 0)
		}
		if left.output = keepOpen(file); left.output != nil {
			left.output = append(left.output, pipes...)
		}
	}
	for _, pipe := range pipes {
		var stat unix.Stat_t
		_ = unix.Fstat(pipe, &stat) // it is open
		record.Pipes = append(record.Pipes, fmt.Sprintf("pipe:[%d]", stat.Ino))
	}
	file, _ := g.wardens().Add(record) // the jobs are guarded without one
	left.record = keepOpen(file)
	return left
}

// keepOpen turns a file into a descriptor that lasts as long as this process. A nil file gives none.
func keepOpen(file *os.File) []int {
	defer file.Close()
	if fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 3); err == nil {
		return []int{fd}
	}
	return nil
}

// tendJobs is the warden's side of leaveJobs. The function that it returns
// waits for the last of the jobs' output.
func (g *guard) tendJobs(h *handover) (finish func()) {
	drained := make(chan struct{})
	go Guarded(func() {
		if output := h.left.output; len(output) > 0 {
			relay.ToFile(output[1:], output[0], g.relayOptions())
		}
		close(drained)
	})
	return func() {
		<-drained
		g.wardens().Remove(h.callID)
		wire.CloseAll(h.left.record)
	}
}

func lives(pid int) bool { return !errors.Is(unix.Kill(pid, 0), unix.ESRCH) }

// reportLostWardens tells, once, of the jobs whose warden was killed.
func (g *guard) reportLostWardens() {
	if g.wrapper.Startup {
		return
	}
	for _, record := range g.wardens().List() {
		if record.Guarded || !g.wardens().Remove(record.Call) {
			continue
		}
		if record.Session == g.here.Session.Text || slices.ContainsFunc(record.Members, lives) {
			g.say(steering.Note{
				Headline: "jobs cut off", Subject: record.Command,
				Why: "`gsh: warden`, the process that guarded that earlier call's background jobs, was killed or failed. " +
					"They now get \"Function not implemented\" when they start a program or change a file",
				Instead: "end those that `gsh ps` still lists, and start them again",
			}.String())
		}
	}
}
