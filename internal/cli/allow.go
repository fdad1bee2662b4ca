package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gsh/internal/approval"
	"gsh/internal/cli/logview"
	"gsh/internal/decide"
	"gsh/internal/site"
	"gsh/policy"
)

// latestSession is the value of a bare --session.
const latestSession = "latest"

func newAllowCommand() *cobra.Command {
	var session string
	var project, always, asJSON bool
	command := &cobra.Command{
		Use:   "allow KIND VALUE... [--session[=ID] | --project | --always]",
		Short: "Open a folder, a host or another thing ahead of time",
		Long: `Open something to commands before they ask for it. KIND is one of:

  dir     a folder to change. Secrets in it stay hidden, and hooks protected
  read    a hidden file or folder, such as .env
  port    a server on this machine's loopback
  host    a host, or a pattern such as *.example.com
  socket  a Unix socket on this machine
  env     a hidden variable
  tool    a tool's ready-made grant, such as docker, gh or registries

It holds for this project and its worktrees, unless a flag says otherwise.
` + "`gsh grants`" + ` lists what is open, and takes it back.`,
		Example:           "  gsh allow dir ../shared-lib\n  gsh allow port 5432 6379\n  gsh allow tool docker --session",
		ValidArgsFunction: completeThing,
		RunE: withSite(loadSite, func(command *cobra.Command, here *site.Site, args []string) error {
			if len(args) < 2 || !slices.Contains(decide.Kinds[:], decide.Kind(args[0])) {
				return usageError("name a kind (%s) and a value, as in `gsh allow port 5432`", strings.Join(kindNames(), ", "))
			}
			request, scope := here.Request("gsh allow "+strings.Join(args, " ")), approval.Project
			var err error
			if always {
				scope = approval.Always
			} else if command.Flags().Changed("session") {
				scope = approval.Session
				if request.Session, err = sessionNamed(here, session); err != nil {
					return err
				}
			}
			entries, err := allow(here, request, scope, decide.Kind(args[0]), args[1:])
			return errors.Join(err, reportAllowed(command.OutOrStdout(), entries, asJSON))
		}),
	}
	command.Flags().StringVar(&session, "session", "", "only for the workspace's latest session, or the one with this `ID`")
	command.Flags().Lookup("session").NoOptDefVal = latestSession
	command.Flags().BoolVar(&project, "project", false, "for this project and its worktrees (the default)")
	command.Flags().BoolVar(&always, "always", false, "everywhere, by a rule in your configuration")
	command.Flags().BoolVar(&asJSON, "json", false, "print the grants as JSON")
	command.MarkFlagsMutuallyExclusive("session", "project", "always")
	return command
}

// allow checks every value before it grants any. Each gets an id of its own, to be revoked by.
func allow(here *site.Site, request approval.Request, scope approval.Scope, kind decide.Kind, values []string) (entries []*approval.Entry, err error) {
	decider, findings := here.Decider(), make([]policy.Finding, len(values))
	for i, value := range values {
		if findings[i], err = decider.Thing(kind, value, here.Dir); err != nil {
			return nil, err
		}
	}
	for _, finding := range findings {
		request.Findings = []policy.Finding{finding}
		entry, err := approval.Open(here.User).Allow(request, scope, approval.Person("gsh allow"))
		if err != nil {
			return entries, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func reportAllowed(out io.Writer, entries []*approval.Entry, asJSON bool) error {
	if asJSON && len(entries) > 0 {
		return printJSON(out, approval.Reports(entries))
	}
	for _, entry := range entries {
		printYes(out, "Allowed", entry)
		printLine(out, "`gsh grants --revoke %s` takes this back.", entry.ID)
	}
	return nil
}

// sessionNamed takes any unique start of an id that the workspace's log knows, or else the id as it is.
func sessionNamed(here *site.Site, name string) (string, error) {
	if name == "" {
		return "", usageError("--session= names no session")
	}
	if name == latestSession && here.Session.Declared {
		return here.Session.Text, nil
	}
	dir := here.User.StateOf(here.Workspace)
	if name != latestSession {
		id, err := logview.Unique(name, logview.Sessions(dir, name))
		return cmp.Or(id, name), err
	}
	id, err := logview.LatestSession(dir)
	if err != nil {
		err = fmt.Errorf("%w; use --project, or name one with --session=ID", err)
	}
	return id, err
}

func kindNames() (names []string) {
	for _, kind := range decide.Kinds {
		names = append(names, string(kind))
	}
	return names
}

func completeThing(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return kindNames(), cobra.ShellCompDirectiveNoFileComp
	}
	switch decide.Kind(args[0]) {
	case decide.Dir:
		return nil, cobra.ShellCompDirectiveFilterDirs
	case decide.Read, decide.Socket:
		return nil, cobra.ShellCompDirectiveDefault
	case decide.Tool:
		return policy.Tools(), cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}
