//go:build unix

package supervisor

import (
	"fmt"
	"strings"

	"gsh/internal/steering"
	"gsh/internal/supervisor/relay"
	"gsh/internal/sys/safetext"
)

func (g *guard) relayOptions() relay.Options {
	options := relay.Options{MaxSize: g.here.Config.Output.MaxSize}
	if g.here.Config.Output.MaskSecrets {
		options.Secrets = g.secretValues
	}
	return options
}

// relayOutput puts the relay's pipes in place of the shell's stdout and stderr.
func (g *guard) relayOutput(descriptors map[int]int) error {
	output, inlets, err := relay.Start(1, 2, g.relayOptions())
	if err != nil {
		return err
	}
	g.output = output
	for i, inlet := range inlets {
		if inlet >= 0 {
			descriptors[1+i] = inlet
		}
	}
	return nil
}

// settleOutput passes on the last of a call's output, and explains what was
// lost. It returns the call's status, which is no success if a write failed.
func (g *guard) settleOutput(c *call, status int) int {
	var losses []relay.Loss
	if g.output == nil || !g.toCaller(func() { losses = g.output.Settle() }) {
		return status
	}
	for _, loss := range losses {
		if loss.Err != nil {
			g.warn("cannot write the command's output: %v", loss.Err)
			status = max(status, 1)
		} else {
			g.say(floodNote(c.command, g.here.Config.Output.MaxSize, loss))
		}
	}
	return status
}

func floodNote(command string, limit int64, loss relay.Loss) string {
	note := steering.Note{
		Headline: "output cut", Subject: command,
		Why:     fmt.Sprintf("it printed more than output.max_size, %s, and the other %s were dropped", sizeText(limit), sizeText(loss.Dropped)),
		Instead: "send it to a file, as in `CMD >/tmp/out.log 2>&1`, and read that with `head`, `tail` or `grep`",
		Closing: []string{"The command itself ran on."},
	}
	if loss.Closed {
		note.Closing = []string{"It seemed endless, so its output was closed, as `| head` does."}
	}
	if loss.Tail != "" {
		note.Closing[0] += " Its last lines:"
		for line := range strings.SplitSeq(loss.Tail, "\n") {
			note.Closing = append(note.Closing, "| "+safetext.Line(line))
		}
	}
	return note.String()
}

func sizeText(bytes int64) string {
	size, unit := float64(bytes), "bytes"
	for _, larger := range [...]string{"KB", "MB", "GB"} {
		if size >= 1024 {
			size, unit = size/1024, larger
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", size), ".0") + " " + unit
}

// detachOutput lets go of the caller's pipes, and returns the relay's that jobs still hold.
func (g *guard) detachOutput() []int {
	var pipes []int
	if g.output == nil || !g.toCaller(func() { pipes = g.output.Detach() }) {
		return nil
	}
	return pipes
}
