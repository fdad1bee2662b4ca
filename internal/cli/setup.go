package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"gsh/internal/agent"
	"gsh/internal/agent/setup"
	"gsh/internal/site"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
	"gsh/internal/sys/term"
)

// setupRun is one `gsh setup`.
type setupRun struct {
	remove, dryRun, yes, allowNetwork bool

	system, asJSON bool
	root           string

	allowRegistries, allowKeys bool

	here    *site.Site
	machine setup.Machine
	out     io.Writer
	// answers is nil when nobody can be asked.
	answers *bufio.Reader
}

func newSetupCommand() *cobra.Command {
	var run setupRun
	command := &cobra.Command{
		Use:   "setup [AGENT...] [--system] [--remove]",
		Short: "Wire a coding agent to gsh, or list the installed ones",
		Long: `Wire claude, codex, gemini, opencode or pi to gsh. It shows what it changes,
keeps the agent's other settings and a backup, and can be run again at any time.
It asks first on a terminal, and never otherwise. Without AGENT, list the agents.

It then offers two grants, each for every project and until you revoke it. The
first opens the hosts of your package registries and git remotes, and uses your
registry logins for downloads. The second lets gh, and git when it fetches or
pushes, act as you: with your ssh keys, GH_TOKEN and their stored logins.`,
		ValidArgs: agentNames(),
		RunE: func(command *cobra.Command, args []string) error {
			run.out = command.OutOrStdout()
			if !run.yes && term.IsTerminal(os.Stdin) && term.IsTerminal(os.Stdout) {
				run.answers = bufio.NewReader(os.Stdin)
			}
			return run.start(args)
		},
	}
	command.Flags().BoolVar(&run.remove, "remove", false, "take the wiring out again")
	command.Flags().BoolVarP(&run.dryRun, "dry-run", "n", false, "show what would change, and change nothing")
	command.Flags().BoolVarP(&run.yes, "yes", "y", false, "ask nothing; this does not open the network")
	command.Flags().BoolVar(&run.allowNetwork, "allow-network", false, "both --allow-registries and --allow-keys")
	command.Flags().BoolVar(&run.allowRegistries, "allow-registries", false, "let every command reach your package registries and git remotes")
	command.Flags().BoolVar(&run.allowKeys, "allow-keys", false, "let git and gh use your ssh keys, tokens and stored logins")
	command.Flags().BoolVar(&run.asJSON, "json", false, "print the list of agents as JSON")
	command.Flags().BoolVar(&run.system, "system", false, "write the agent's managed settings, which hold for every user of this machine")
	command.Flags().StringVar(&run.root, "root", "", "with --system, write below the folder `DIR` in place of /, as for an image")
	for _, flag := range [...]string{"allow-network", "allow-registries", "allow-keys"} {
		command.MarkFlagsMutuallyExclusive("system", flag)
		command.MarkFlagsMutuallyExclusive("remove", flag)
	}
	return command
}

func agentNames() (names []string) {
	for _, name := range agent.Names {
		names = append(names, string(name))
	}
	return names
}

func parseAgents(args []string) (names []agent.Name, err error) {
	for _, arg := range args {
		name, err := agent.Parse(arg)
		if err != nil {
			return nil, usageError("%w", err)
		}
		names = append(names, name)
	}
	return names, nil
}

func locateMachine() (*site.Site, setup.Machine, error) {
	here, err := site.Here()
	if err != nil {
		return nil, setup.Machine{}, err
	}
	program, err := setup.Program()
	return here, setup.Machine{User: here.User, Env: here.Env, Program: program}, err
}

func (r *setupRun) start(args []string) error {
	names, err := parseAgents(args)
	if err != nil {
		return err
	}
	if r.here, r.machine, err = locateMachine(); err != nil {
		return err
	}
	if err := r.chooseSystem(names); err != nil {
		return usageError("%w", err)
	}
	switch {
	case len(names) == 0 && (r.remove || r.allowNetwork || r.allowRegistries || r.allowKeys || r.system):
		return usageError("name the agent: %s", strings.Join(agentNames(), ", "))
	case len(names) == 0:
		return r.list()
	case r.asJSON:
		return usageError("--json is for the list of agents; name none")
	}
	if err := r.machine.CheckOwner(); err != nil {
		return err
	}
	if r.remove {
		for _, name := range names {
			if err := r.unwire(name); err != nil {
				return err
			}
		}
		return nil
	}
	// With a broken configuration the hooks would block the agent's every prompt.
	if r.here, err = loadSite(); err != nil {
		return err
	}
	for _, name := range names {
		if err := r.wire(name); err != nil {
			return err
		}
	}
	if r.system {
		return nil
	}
	return r.offerNetwork()
}

func (r *setupRun) chooseSystem(names []agent.Name) error {
	switch r.machine.System = r.system; {
	case !r.system && r.root != "":
		return errors.New("--root goes with --system")
	case !r.system:
		return nil
	case r.root != "":
		if !fsys.IsDir(r.root) {
			return fmt.Errorf("--root: %s is not a folder", r.root)
		}
		r.machine.Root = strings.TrimSuffix(fsys.From(r.here.Dir, r.root), "/")
	case os.Geteuid() != 0 && !r.dryRun:
		return errors.New("--system writes below /etc; run it with sudo, or add --dry-run to see what it would change")
	}
	for _, name := range names {
		if err := setup.CheckManaged(name); err != nil {
			return err
		}
	}
	return nil
}

func (r *setupRun) line(format string, args ...any) {
	text := strings.ReplaceAll(fmt.Sprintf(format, args...), " "+r.here.User.Home+"/", " ~/")
	fmt.Fprintln(r.out, safetext.Line(text))
}

func (r *setupRun) agrees(question string) bool {
	fmt.Fprintf(r.out, "%s [y/N] ", question)
	answer, _ := r.answers.ReadString('\n') // the end of input is a no
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}

type wiringReport struct {
	Agent     agent.Name `json:"agent"`
	Installed bool       `json:"installed"`
	Wired     bool       `json:"wired"`
	System    bool       `json:"system"`
}

func (r *setupRun) list() error {
	var reports []wiringReport
	for _, name := range agent.Names {
		inForce := r.machine.InForce(name)
		reports = append(reports, wiringReport{name, r.machine.Installed(name), inForce.SetUp(name), inForce.System})
	}
	if r.asJSON {
		return printJSON(r.out, reports)
	}
	for _, report := range reports {
		state := "not installed"
		switch {
		case report.System:
			state = "wired to gsh for every user"
		case report.Wired:
			state = "wired to gsh"
		case report.Installed:
			state = "installed, not guarded; run `gsh setup " + string(report.Agent) + "`"
		}
		r.line("%-9s %s", report.Agent, state)
	}
	return nil
}

// wording is what setup says of a plan: before it, when it is empty, and when it has
// been applied. Each %s stands for the agent's title.
type wording struct {
	heading, needless, done string
	notes                   []string
}

// carryOut makes a plan and shows it, and applies it unless this is a dry run.
func (r *setupRun) carryOut(name agent.Name, makePlan func(agent.Name) (*setup.Plan, error), say wording) error {
	title := setup.Title(name)
	plan, err := makePlan(name)
	if err != nil {
		return fmt.Errorf("%w\n  Nothing was changed for %s", err, title)
	}
	if len(plan.Changes) > 0 {
		r.line(say.heading, title)
		for _, change := range plan.Changes {
			r.line("  %s %s", change.Verb(), change.Path)
			if !r.remove {
				r.line("         %s", change.About)
			}
		}
		for _, note := range say.notes {
			r.line("%s", note)
		}
		if !r.dryRun && r.answers != nil && !r.agrees("Go ahead?") {
			r.line("Nothing was changed.")
			return exitStatus(1)
		}
	}
	if !r.dryRun {
		err = plan.Apply()
	}
	for _, change := range plan.Changes {
		if change.Backup != "" {
			r.line("Backup: %s", change.Backup)
		}
	}
	switch {
	case err != nil:
		return err
	case len(plan.Changes) == 0:
		r.line(say.needless, title)
	case r.dryRun:
		r.line("Nothing was changed.")
	default:
		r.line(say.done, title)
	}
	return nil
}

func (r *setupRun) wire(name agent.Name) error {
	installed := r.system || r.machine.Installed(name)
	err := r.carryOut(name, r.machine.Wire, wording{
		heading:  "To wire %s to gsh:",
		needless: "%s is already wired to gsh.",
		done:     "%s is wired to gsh from its next start. `gsh doctor` shows when its calls arrive.",
		notes:    setup.Notes(name),
	})
	if err != nil {
		return err
	}
	if !installed {
		r.line("Note: %s does not seem to be installed yet.", setup.Title(name))
	}
	for _, obstacle := range r.machine.Obstacles(name, r.here.Workspace) {
		r.line("Warning: %s.", obstacle.What)
		r.line("  fix: %s", obstacle.Fix)
	}
	return nil
}

func (r *setupRun) unwire(name agent.Name) error {
	return r.carryOut(name, r.machine.Unwire, wording{
		heading:  "To take gsh out of %s:",
		needless: "%s is not wired to gsh.",
		done:     "%s is no longer wired to gsh. Restart it if it is running.",
	})
}
