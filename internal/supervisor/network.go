//go:build unix

package supervisor

import (
	"fmt"
	"strconv"
	"strings"

	"gsh/audit"
	"gsh/internal/decide"
	"gsh/internal/network/hostpattern"
	"gsh/internal/network/proxy"
	"gsh/internal/network/uplink"
	"gsh/internal/steering"
	"gsh/policy"
	"gsh/sandbox"
)

// networkListener is the guard, as its uplink needs it.
type networkListener struct{ *guard }

// maxRefusals keeps a crawler from burying a call's output.
const maxRefusals = 8

// Refused decides on a host that the call did not start with, while the program waits.
func (l networkListener) Refused(refusal proxy.Refusal) {
	Guarded(func() {
		c := l.call.Load()
		connection := decide.Connection{
			Blocked: sandbox.Blocked{Host: refusal.Host, Reason: refusal.Reason, Allow: refusal.Allow},
			Dir:     c.dir, Unmet: c.unmetSoFar(), Current: l.currentHosts(),
		}
		ruling := l.decide(c, connection, l.wrapper.author(nil))
		if ruling.Verdict == policy.Allow {
			l.uplink.Allow(ruling.Grant.Network, proxy.Approved)
		} else if hostpattern.IsTelemetry(refusal.Host) && !strings.Contains(c.command, strings.Split(refusal.Host, ":")[0]) {
			c.ifItFails(refusal.Host, func() { l.explainRefusal(c, connection, ruling) })
		} else if c.tell("blocked\x00"+refusal.Host+refusal.Reason) && c.refusals.Add(1) <= maxRefusals {
			l.explainRefusal(c, connection, ruling)
		}
	})
}

func (l networkListener) explainRefusal(c *call, connection decide.Connection, ruling decide.Ruling) {
	record := l.record(c, audit.Blocked)
	record.Host, record.Reason = connection.Host, connection.Reason
	l.note(record)
	if l.launcher != nil && len(ruling.Remedy) > 0 {
		ruling.Remedy = l.launcher.onlyHost(connection, ruling)
	}
	switch tool := c.unmetInScript.Load(); {
	case len(ruling.Remedy) == 0:
		l.sayBlocked(ruling.Finding, steering.NoOtherRoute)
	case tool != nil && l.decider.Load().IsSSHWithoutFiles(tool.finding, connection.Host):
		if c.tell("offer") {
			l.sayBlocked(l.requestForScript(c, tool))
		}
	case c.tell("offer\x00" + ruling.Remedy[0].Key):
		c.tell("offer")
		l.sayBlocked(ruling.Finding, l.file(l.request(c, ruling.Remedy)))
	}
}

func (l networkListener) Used(uses []proxy.Use) {
	c, records := l.call.Load(), make([]audit.Record, len(uses))
	for i, use := range uses {
		if c.tell("reached\x00" + use.Host) {
			c.mu.Lock()
			c.reached = append(c.reached, use.Host)
			c.mu.Unlock()
		}
		r := l.record(c, audit.Connect)
		r.Command, r.Host, r.Rule, r.Grant = "", use.Host, string(use.Source), use.Pattern
		r.Count, r.Sent, r.Received = int(use.Connections), use.Sent, use.Received
		records[i] = r
	}
	l.note(records...)
}

func (l networkListener) Serving(server uplink.Server) {
	c := l.call.Load()
	if !c.tell("serving\x00" + server.Address) {
		return
	}
	record := l.record(c, audit.Listen)
	record.Host, record.Port = server.Address, int(server.Port)
	l.note(record)
	if !strings.HasSuffix(server.Address, ":"+strconv.Itoa(record.Port)) {
		l.Warn(fmt.Sprintf("port %d is not free on the user's machine, so the user reaches this server at %s", server.Port, server.Address))
	}
}

func (l networkListener) Warn(text string) {
	if l.call.Load().tell("network\x00" + text) {
		l.warn("%s", text)
	}
}

// explainUDP follows a failed call in which a program may have tried to look up a name by itself.
func (r *reporter) explainUDP(c *call, status int) {
	program := c.usedUDP.Load()
	if status == 0 || program == nil || c.refusals.Load() > 0 || !r.here.Session.Once("udp\x00"+*program) {
		return
	}
	r.sayBlocked(policy.Finding{
		Text: "UDP, in " + *program, Reason: "the Landlock backend has none, so a program with a resolver of its own cannot look up names",
		Instead: "if that is why it failed, use a program or an option that honours $https_proxy, or name the host by its address",
	}, "")
}
