//go:build unix

package supervisor

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
	"mvdan.cc/sh/v3/syntax"

	"gsh/internal/config"
	"gsh/internal/parse"
	"gsh/internal/site"
	"gsh/internal/site/session"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
	"gsh/internal/wire"
	"gsh/internal/wire/codec"
	"gsh/policy"
)

// move takes an interactive shell to a new sandbox, since one cannot be widened.
// The shell hands over its state and exits, and the supervisor executes itself
// again in dir.
type move struct {
	dir string
	// from is where to go back to if the move fails.
	from string
	// roams is set while cd may choose the workspace.
	roams bool
	state string
	// stateDir is a private folder for the state to pass through.
	stateDir string
}

const (
	// moveVariable names the descriptor that holds the move.
	moveVariable = "GSH_MOVE"
	// moveHeader starts the file, so that no other is taken for a move.
	moveHeader = "gsh move "
)

// Fields lists what the next supervisor needs.
func (m *move) Fields(c *codec.Codec) {
	c.Strings(&m.from, &m.state)
	c.Bools(&m.roams)
}

// review decides whether the shell needs a new sandbox: for another workspace,
// or because the settings of this one have changed.
func (i *interactive) review(request *wire.Request) wire.Reply {
	stay := wire.Reply{Outcome: wire.Allowed}
	if request.Text == "" {
		_ = i.reconfigure() // the next line reports an agent's error
	}
	plan := &move{dir: i.here.Workspace.Root, roams: i.arrival.roams, stateDir: i.here.User.StateDir}
	var notice string
	if there := i.nextSite(request); there != nil {
		// An agent chooses once, as it does by its first call.
		plan.dir, plan.from, plan.roams = there.Dir, plan.dir, i.here.Person
		notice = "gsh: the workspace is now " + safetext.Line(there.Workspace.Root) + "\n"
	} else if request.Text != "" || reflect.DeepEqual(fixedAtLaunch(i.here.Config), fixedAtLaunch(*i.latest)) {
		return stay
	}
	if request.Jobs > 0 {
		i.mention("move", "the workspace and the sandbox stay as they are until this shell's jobs have ended")
		return stay
	}
	i.planned = plan
	return wire.Reply{Outcome: wire.Widened, Notice: i.say(notice)}
}

// fixedAtLaunch leaves out the settings that reconfigure puts in force.
func fixedAtLaunch(c config.Config) config.Config {
	c.Policy, c.Layers, c.Warnings = policy.Settings{Mode: c.Policy.Mode}, nil, nil
	c.Timeout, c.MaxTimeout, c.Audit.Policy = 0, 0, ""
	return c
}

// nextSite returns the workspace that cd has chosen, or nil to keep this one.
func (i *interactive) nextSite(request *wire.Request) *site.Site {
	if !i.arrival.roams || !filepath.IsAbs(request.Dir) {
		return nil
	}
	dir, err := filepath.EvalSymlinks(afterLeadingCD(request.Text, request.Dir, i.here.User.Home))
	if err != nil || unix.Access(dir+"/.", unix.X_OK) != nil {
		return nil
	}
	id := i.here.Session.ID
	id.Declared = id.Declared && !i.here.Person
	there, err := site.At(dir, i.here.Env, id)
	if err != nil {
		return nil
	}
	now, next := i.here.Workspace, there.Workspace
	if next.TooWide || next.Root == now.Root || next.GitDir == "" && now.Contains(dir) {
		return nil
	}
	if err := there.Configure(); err != nil {
		i.mention("move", "the workspace stays as it is: "+err.Error())
		return nil
	}
	return there
}

// afterLeadingCD lets `cd project && make` run in the project's sandbox.
func afterLeadingCD(source, dir, home string) string {
	statements, _ := parse.Script(source)
	if len(statements) == 0 {
		return dir
	}
	first := statements[0]
	for {
		list, ok := first.Cmd.(*syntax.BinaryCmd)
		if !ok || list.Op != syntax.AndStmt && list.Op != syntax.OrStmt {
			break
		}
		first = list.X
	}
	call, ok := first.Cmd.(*syntax.CallExpr)
	if !ok || statements[0].Background || len(call.Args) != 2 || call.Args[0].Lit() != "cd" {
		return dir
	}
	word := source[call.Args[1].Pos().Offset():call.Args[1].End().Offset()]
	if rest, ok := strings.CutPrefix(word, "~/"); ok {
		dir, word = home, rest
	}
	// A word that needs expanding names no directory, and is left until after the line.
	path, _ := parse.Delimiter(word)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func (i *interactive) acceptMove(state string) wire.Reply {
	plan := i.planned
	if plan == nil {
		return wire.Reply{}
	}
	plan.state, i.planned = state, nil
	i.departure.Store(plan)
	return wire.Reply{Outcome: wire.Allowed}
}

// depart returns only if it fails.
func (m *move) depart() error {
	file, err := os.CreateTemp(m.stateDir, "move")
	if err != nil {
		file, err = os.CreateTemp("", "gsh-move")
	}
	if err != nil {
		return fmt.Errorf("cannot move the shell to a new sandbox: %w", err)
	}
	defer file.Close()
	_ = os.Remove(file.Name()) // it is private in any case
	_, err = file.WriteAt(codec.Append([]byte(moveHeader), m), 0)
	if err == nil {
		_, err = unix.FcntlInt(file.Fd(), unix.F_SETFD, 0)
	}
	if err == nil {
		err = restartIn(m.dir, moveVariable+"="+strconv.Itoa(int(file.Fd())))
	}
	return fmt.Errorf("cannot move the shell to a new sandbox: %w", err)
}

// restartIn executes gsh again with the same arguments.
func restartIn(dir string, moreEnv ...string) error {
	if err := os.Chdir(dir); err != nil {
		return err
	}
	stopIgnoring(unix.SIGTTOU)
	// Its own path keeps the process's name, unless an upgrade has replaced the file.
	path := wire.Executable()
	if named := fsys.RealPath(path); fsys.SameFile(named, path) {
		path = named
	}
	return unix.Exec(path, os.Args, append(os.Environ(), moreEnv...))
}

// takeArrival returns the move that started this process, or the zero move.
func takeArrival() move {
	fd, err := strconv.Atoi(os.Getenv(moveVariable))
	if err != nil || fd <= 2 {
		return move{}
	}
	_ = os.Unsetenv(moveVariable)
	header := make([]byte, len(moveHeader))
	if _, _ = unix.Pread(fd, header, 0); string(header) != moveHeader {
		return move{}
	}
	file := os.NewFile(uintptr(fd), "move")
	defer file.Close()
	content, _ := io.ReadAll(file)
	var arrival move
	if codec.Decode(content[len(moveHeader):], &arrival) != nil {
		// Another build wrote it. The shell says so when it cannot read the state.
		return move{state: string(content)}
	}
	return arrival
}

// site is where the move leads, whatever workspace the session began in.
func (m move) site() (*site.Site, error) {
	here, err := site.Here()
	if err != nil || m.state == "" {
		return here, err
	}
	return site.At(here.Dir, here.Env, session.ID{Text: here.Session.Text})
}

// turnBack returns the shell to the workspace that it came from, for good.
func (m move) turnBack(cause error) {
	if m.from != "" {
		fmt.Fprintf(os.Stderr, "gsh: warning: the workspace stays as it was: %s\n", safetext.Block(cause.Error()))
		_ = (&move{dir: m.from, state: m.state}).depart() // the caller reports the cause
	}
}
