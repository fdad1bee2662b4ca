//go:build unix

package supervisor

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"gsh/audit"
	"gsh/internal/decide"
	"gsh/internal/git"
	"gsh/internal/supervisor/userhook"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/internal/wire"
	"gsh/policy"
)

// signingJob is what the user's own gpg or ssh-keygen is run for. Of a request's
// arguments, only the name of a GnuPG key reaches it.
type signingJob struct {
	program string
	// args returns the arguments, given a file that holds attached.
	args     func(file string) []string
	attached string
	verifies bool
}

// signingJobOf returns a job with no args when the user's keys have no part in
// a request, as in a test that has made its own.
func (g *guard) signingJobOf(request *wire.Request) signingJob {
	settings, args, env := g.decider.Load().Signing(), request.Args, environ.List(request.Env)
	if len(args) > 0 && args[0] == "-Y" {
		return g.sshJob(settings, request)
	}
	job := signingJob{program: settings.GPG}
	switch {
	case env.Get("GNUPGHOME") != g.here.Env.Get("GNUPGHOME") || env.Get("HOME") != g.here.Env.Get("HOME"):
	case len(args) == 3 && args[1] == "-bsau":
		job.args = func(string) []string { return []string{"--status-fd=2", "-bsau", args[2]} }
	case slices.Contains(args, "--verify"):
		job.attached, job.verifies = request.As, true
		job.args = func(file string) []string {
			return []string{"--keyid-format=long", "--status-fd=1", "--no-auto-key-retrieve", "--no-auto-key-import", "--verify", file, "-"}
		}
	}
	return job
}

func (g *guard) sshJob(settings git.Signing, request *wire.Request) signingJob {
	job, args := signingJob{program: settings.SSH}, request.Args
	if len(args) < 7 || !slices.Equal(args[:5], []string{"-Y", "sign", "-n", "git", "-f"}) || settings.Key == "" {
		return job
	}
	literal, path := strings.TrimPrefix(settings.Key, "key::"), fsys.ExpandHome(settings.Key, g.here.User.Home)
	switch {
	case args[5] == path && filepath.IsAbs(path):
		job.args = func(file string) []string {
			return []string{"-Y", "sign", "-n", "git", "-f", path, file + payloadSuffix}
		}
	case strings.TrimSpace(request.As) == literal:
		job.attached = literal
		job.args = func(file string) []string {
			return []string{"-Y", "sign", "-n", "git", "-f", file, file + payloadSuffix}
		}
	}
	return job
}

const payloadSuffix = ".payload"

// answerSigner tells a Signer request who is to do the work, and does it for a Sign request.
func (g *guard) answerSigner(c *call, request *wire.Request, author decide.Author) wire.Reply {
	job := g.signingJobOf(request)
	if job.args == nil {
		return wire.Reply{Outcome: wire.Questioned, Text: job.program}
	}
	ruling := g.decide(c, decide.Signature{}, author)
	if job.verifies && ruling.Verdict != policy.Allow {
		return wire.Reply{Outcome: wire.Questioned, Text: job.program}
	}
	if reply := g.settle(c, ruling, momentOf(author), "git").reply(); reply.Outcome == wire.Refused || request.Kind == wire.Signer {
		return reply
	}
	if !git.IsSignable(request.Text) {
		return wire.Reply{Notice: "gsh: your key signs only git's commits, tags and pushes\n"}
	}
	reply := wire.Reply{Outcome: wire.Allowed}
	var err error
	reply.Text, reply.Notice, err = g.runSigner(c, job, request.Text)
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		reply.Status = max(exit.ExitCode(), 1)
	} else if err != nil {
		return wire.Reply{Notice: "gsh: cannot run " + job.program + ": " + err.Error() + "\n"}
	}
	if !job.verifies && err == nil {
		header, _, _ := strings.Cut(request.Text, "\n")
		g.note(g.findingRecord(c, audit.Verdict, policy.Finding{Verdict: policy.Allow, Text: "sign " + header, Rule: "grant-signing"}))
	}
	return reply
}

// signingPatience leaves time to type a passphrase, or to touch a key.
const signingPatience = time.Minute

func (g *guard) runSigner(c *call, job signingJob, payload string) (output, complaints string, err error) {
	host := userhook.Host{Env: g.here.Env, Writable: g.profile.Writable}
	program, env, err := host.Prepare(fsys.ExpandHome(job.program, g.here.User.Home))
	if err != nil {
		return "", "", err
	}
	dir, err := os.MkdirTemp(g.here.User.StateDir, "signing")
	if err != nil {
		return "", "", err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "attached")
	if err := errors.Join(os.WriteFile(file, []byte(job.attached), 0o600), os.WriteFile(file+payloadSuffix, []byte(payload), 0o600)); err != nil {
		return "", "", err
	}
	defer c.clock.Load().pause()()
	ctx, cancel := context.WithTimeout(context.Background(), signingPatience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, program, job.args(file)...)
	command.Dir, command.Env, command.WaitDelay = dir, env, time.Second
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(payload), &stdout, &stderr
	if g.here.Person && g.terminal != nil {
		err = g.terminal.borrow(func(*os.File) error { return command.Run() })
	} else {
		// A prompt for the passphrase must not take over an agent's terminal.
		command.Env, command.SysProcAttr = env.Without(func(name string) bool { return name == "GPG_TTY" }), &syscall.SysProcAttr{Setsid: true}
		err = command.Run()
	}
	if errors.Is(err, exec.ErrWaitDelay) { // gpg has started its agent
		err = nil
	}
	if signature, readErr := os.ReadFile(file + payloadSuffix + ".sig"); readErr == nil {
		stdout = *bytes.NewBuffer(signature)
	}
	return stdout.String(), stderr.String(), err
}
