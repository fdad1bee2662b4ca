//go:build unix

package supervisor

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"gsh/audit"
	"gsh/internal/approval"
	"gsh/internal/network/hostpattern"
	"gsh/internal/sys/fsys"
	"gsh/policy"
	"gsh/sandbox"
)

// grantOf returns all that an allowed command may have: what rules give it, and
// what the person approved.
func (s *supervisor) grantOf(c *call, finding policy.Finding) policy.Grant {
	if s.preview != nil {
		return policy.Grant{}
	}
	if !finding.Needs.Widens() || s.here.Config.LockAgainst(finding.Needs) != "" {
		return finding.Grant
	}
	if _, ok := c.approvalOf(finding); !ok && c.tell("lacks\x00"+finding.Key) && len(s.claim(c, []policy.Finding{finding})) > 0 {
		// It runs without, since it often can. offerGrants follows up.
		c.mu.Lock()
		c.lacking = append(c.lacking, finding)
		c.mu.Unlock()
	}
	given, _ := c.approvalOf(finding)
	return finding.Grant.With(given)
}

// withExtras adds what the person has approved for a command's descendants.
func (s *supervisor) withExtras(c *call, finding policy.Finding) policy.Grant {
	c.readExtras.Do(func() { c.extras = s.approvals.CommandGrants(s.here.Workspace.Root, s.here.Session.Text) })
	extra := c.extras.For(finding)
	if s.preview != nil || s.here.Config.Policy.Mode == policy.ReadOnly || s.here.Config.LockAgainst(extra) != "" {
		return finding.Grant
	}
	return finding.Grant.With(extra)
}

// offerGrants tells the agent of a secret or a socket that a command ran
// without: when the call failed, and otherwise once a session. A missing host
// needs no such guess, because the proxy reports it.
func (s *supervisor) offerGrants(c *call, status int) {
	c.mu.Lock()
	lacking := slices.Clone(c.lacking)
	c.mu.Unlock()
	for _, finding := range lacking {
		local := finding.Needs.Local()
		if !local.Widens() {
			continue
		}
		if first := s.here.Session.Once("lacks\x00" + approval.DescribeGrant(local)); (first || status != 0) && c.tell("offer") {
			s.say(steering("blocked", finding.Text, "it ran without leave to "+approval.DescribeGrant(local),
				"carry on if it did its job without", s.fileRequest(c, s.bundle(finding))))
		}
	}
	if len(lacking) == 0 {
		s.offerToScript(c, status != 0)
	}
}

// blocked explains a host that the proxy refused, or a cap that fired.
func (s *supervisor) blocked(event sandbox.Blocked) {
	c := s.call.Load()
	if !c.tell("blocked\x00" + event.Host + event.Reason) {
		return
	}
	record := s.record(c, audit.Blocked)
	record.Host, record.Reason = event.Host, event.Reason
	s.note(record)
	if event.Host == "" {
		s.say(steering("blocked", c.command, event.Reason, "do the work in smaller pieces",
			"If it needs more, ask the user to raise the cap under [sandbox]."))
		return
	}
	if s.preview != nil {
		event.Allow, event.Reason, event.Instead = "", "a preview has no network", "preview only the part that changes files"
	}
	if event.Allow == "" {
		s.say(steering("blocked", "connection to "+event.Host, event.Reason+" (rule network)", event.Instead,
			"Do not look for another route to the same effect."))
		return
	}
	if script := c.unserved.Load(); script != nil && s.lacksSSH(script.finding, event.Host) {
		if c.tell("offer") {
			s.sayUnserved(c, script)
		}
		return
	}
	findings := s.requestForHost(c, event.Host, event.Allow)
	if c.tell("offer\x00" + findings[0].Key) {
		c.tell("offer")
		s.say(steering("blocked", "connection to "+event.Host, event.Reason+" (rule network)",
			"work with what is already on this machine", s.fileRequest(c, findings)))
	}
}

// requestForHost returns the findings whose approval opens a host.
func (s *supervisor) requestForHost(c *call, hostPort, pattern string) []policy.Finding {
	target, err := hostpattern.ParseTarget(hostPort, 443)
	covers := func(finding policy.Finding) bool {
		patterns, _ := hostpattern.ParseList(finding.Needs.Network)
		return err == nil && patterns.Allows(target)
	}
	if firstUse := s.policy.Load().FirstUse(); slices.ContainsFunc(firstUse, covers) {
		return firstUse
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if at := slices.IndexFunc(c.lacking, covers); at >= 0 {
		return []policy.Finding{c.lacking[at]}
	}
	if at := slices.IndexFunc(c.lacking, func(f policy.Finding) bool { return s.lacksSSH(f, hostPort) }); at >= 0 {
		return s.bundle(c.lacking[at])
	}
	grant := policy.Grant{Network: []string{pattern}}
	return []policy.Finding{{
		Verdict: policy.Allow, Text: "connect to " + hostPort, Dir: c.dir, Rule: "network", Key: "network\x00" + hostPort,
		Reason: "the network is closed to this host", Needs: grant, Always: policy.Rule{Action: policy.Allow, Grant: grant},
	}}
}

// lacksSSH reports whether a refused connection looks like a command's ssh
// running without its files. Opening the host alone would not help: the keys
// are hidden, and the name may be an alias from the hidden configuration.
func (s *supervisor) lacksSSH(finding policy.Finding, hostPort string) bool {
	target, err := hostpattern.ParseTarget(hostPort, 443)
	return err == nil && target.Port != 80 && target.Port != 443 &&
		slices.Contains(finding.Needs.Read, filepath.Join(s.here.User.Home, ".ssh"))
}

// bundle returns the first-use request if it is what a command lacks, so that
// one yes covers the registries, the remotes and gh together.
func (s *supervisor) bundle(finding policy.Finding) []policy.Finding {
	firstUse := s.policy.Load().FirstUse()
	if slices.ContainsFunc(firstUse, func(part policy.Finding) bool { return part.Rule == finding.Rule }) {
		return firstUse
	}
	return []policy.Finding{finding}
}

// fileRequest returns the line of steering text that says how to go ahead.
func (s *supervisor) fileRequest(c *call, findings []policy.Finding) string {
	return s.file(s.request(c, findings))
}

func (s *supervisor) file(request approval.Request) string {
	if s.wrapper.Startup {
		return ""
	}
	for _, finding := range request.Findings {
		if key := s.here.Config.LockAgainst(finding.Needs); key != "" {
			return "The administrator has locked " + key + ", so this cannot be approved."
		}
	}
	id, err := s.approvals.File(request)
	switch {
	case err != nil:
		return fmt.Sprintf("No request could be filed: %v", err)
	case s.here.Person:
		return "To allow it, run `gsh approve " + id + "`, then repeat the command."
	}
	return "To allow it, ask the user to run `gsh approve " + id + "`, then repeat the command."
}

const notGranted = -1

// openGranted opens a file on the shell's behalf, if the grant covers it.
func (s *supervisor) openGranted(grant policy.Grant, path string, flag int) (int, error) {
	reads, writes := flag&unix.O_ACCMODE != os.O_WRONLY, flag&unix.O_ACCMODE != os.O_RDONLY
	if len(grant.Read)+len(grant.Write) == 0 || !s.here.Config.Sandbox.Enabled {
		return notGranted, nil
	}
	path = fsys.RealPath(path)
	within := func(dir string) bool { return fsys.Within(path, dir) }
	if !slices.ContainsFunc(grant.Write, within) && (writes || !slices.ContainsFunc(grant.Read, within)) {
		return notGranted, nil
	}
	flag &= unix.O_ACCMODE | os.O_CREATE | os.O_TRUNC | os.O_APPEND | os.O_EXCL
	// A link swapped in since the approval must not redirect it.
	fd, err := fsys.OpenNoLinks(path, flag)
	if err != nil {
		return notGranted, &os.PathError{Op: "open", Path: path, Err: err}
	}
	_ = unix.SetNonblock(fd, false) // programs expect a redirection to block
	file := os.NewFile(uintptr(fd), path)
	// A folder's descriptor would lead out of the sandbox.
	if info, err := file.Stat(); err != nil || info.IsDir() {
		file.Close()
		return notGranted, errors.New(path + " is a directory")
	}
	if reads && !writes {
		return throughPipe(file)
	}
	defer file.Close()
	return unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
}

// throughPipe gives the content alone. The file's own descriptor could be
// opened again for writing, through /proc.
func throughPipe(file *os.File) (int, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		file.Close()
		return notGranted, err
	}
	defer reader.Close()
	go func() {
		fsys.AwaitWriter(file)
		_, _ = io.Copy(writer, file) // the reader may stop early
		writer.Close()
		file.Close()
	}()
	return unix.FcntlInt(reader.Fd(), unix.F_DUPFD_CLOEXEC, 0)
}
