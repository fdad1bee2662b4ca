package cli

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gsh/internal/approval/explain"
	"gsh/internal/site"
	"gsh/internal/steering"
	"gsh/policy"
)

func newCheckCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "check [--json] [--] COMMAND",
		Short: "Show the verdict on a command, with nothing run",
		Long: `Show the verdict on a command. Nothing runs, not even a [[hook]], and no
request is filed. Several arguments are joined with spaces.

"allow, but blocked" means that the command would start, and that the sandbox
keeps a host, a secret or a socket from it. It then fails, unless it can do without.

Exit status: 0 allow, 1 ask or deny, 2 syntax error.`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError("no command to check; usage: gsh %s", command.Use)
			}
			return check(command.OutOrStdout(), strings.Join(args, " "), asJSON)
		},
	}
	command.Flags().SetInterspersed(false)
	command.Flags().BoolVar(&asJSON, "json", false, "print the verdict as JSON")
	return command
}

func check(out io.Writer, source string, asJSON bool) error {
	here, err := loadSite()
	if err != nil {
		return err
	}
	ruling := decideOn(here, source, here.Dir)
	if ruling.SyntaxError != nil {
		return usageError("%w", ruling.SyntaxError)
	}
	decision := ruling.Decision
	decision.Finding = withOwnHosts(here, decision.Finding)
	for i, finding := range decision.Commands {
		decision.Commands[i] = withOwnHosts(here, finding)
	}
	if asJSON {
		err = printJSON(out, reportOf(decision))
	} else {
		_, err = io.WriteString(out, explain.Text(decision))
	}
	return cmp.Or(err, failUnless(decision.Verdict == policy.Allow))
}

// withOwnHosts leaves out the hosts that a command's request would open for other tools.
func withOwnHosts(here *site.Site, f policy.Finding) policy.Finding {
	if len(f.Needs.Network) > 0 && len(f.Args) > 0 {
		others := here.HostsUnusedBy(filepath.Base(f.Args[0]))
		f.Needs.Network = slices.DeleteFunc(slices.Clone(f.Needs.Network), func(host string) bool { return slices.Contains(others, host) })
	}
	return f
}

type verdictReport struct {
	Command  string         `json:"command,omitempty"`
	Decision string         `json:"decision"`
	Rule     string         `json:"rule"`
	Reason   string         `json:"reason"`
	Instead  string         `json:"instead"`
	Needs    []explain.Need `json:"needs"`
	// NeedsLeftOut counts what a long list of needs omits.
	NeedsLeftOut int `json:"needs_left_out,omitempty"`
	// Blocked is set when it would start without its needs.
	Blocked bool `json:"blocked,omitempty"`
}

type checkReport struct {
	verdictReport
	Commands []verdictReport `json:"commands"`
}

func reportOf(decision policy.Decision) checkReport {
	report := checkReport{verdictReport: reportOne(decision.Finding), Commands: []verdictReport{}}
	report.Command, report.Blocked = "", slices.ContainsFunc(decision.Commands, explain.IsBlocked)
	report.Needs, report.NeedsLeftOut = explain.Needs(append(decision.Commands, decision.Finding)...)
	for _, finding := range decision.Commands {
		report.Commands = append(report.Commands, reportOne(finding))
	}
	return report
}

func reportOne(f policy.Finding) verdictReport {
	needs, leftOut := explain.Needs(f)
	return verdictReport{steering.ShortSubject(f.Text), f.Verdict.String(), f.Rule, f.Reason, f.Instead, needs, leftOut, explain.IsBlocked(f)}
}
