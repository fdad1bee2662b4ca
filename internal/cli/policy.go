package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gsh/internal/site"
	"gsh/policy"
)

func newPolicyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "policy show | test | import FILE",
		Short: "Show the rules in force, test them, or convert another tool's",
		Args:  cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return usageError("usage: gsh %s", command.Use)
		},
	}
	command.AddCommand(newPolicyShowCommand(), newPolicyTestCommand(), newPolicyImportCommand())
	return command
}

type examplesReport struct {
	Rules    int             `json:"rules"`
	Examples int             `json:"examples"`
	Failures []failedExample `json:"failures"`
}

type failedExample struct {
	Rule    string `json:"rule"`
	From    string `json:"from"`
	Example string `json:"example"`
	Problem string `json:"problem"`
}

func newPolicyTestCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "test [--json]", Short: "Check each configured rule against its match and no_match examples", Args: cobra.NoArgs,
		RunE: withSite(loadSite, func(command *cobra.Command, here *site.Site, _ []string) (err error) {
			report, out := testPolicy(here), command.OutOrStdout()
			if asJSON {
				err = printJSON(out, report)
			} else {
				report.print(out)
			}
			return cmp.Or(err, failUnless(len(report.Failures) == 0))
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	return command
}

func testPolicy(here *site.Site) examplesReport {
	rules, report := here.Decider().Rules, examplesReport{Rules: len(here.Config.Policy.Rules), Failures: []failedExample{}}
	for _, rule := range here.Config.Policy.Rules {
		for i, source := range slices.Concat(rule.Match, rule.NoMatch) {
			report.Examples++
			if problem := testExample(rules, rule, lineAt(here, source, here.Dir), i < len(rule.Match)); problem != "" {
				report.Failures = append(report.Failures, failedExample{cmp.Or(rule.ID, strings.Join(rule.Command, ", ")), rule.Origin, source, problem})
			}
		}
	}
	return report
}

func (r examplesReport) print(out io.Writer) {
	for _, failed := range r.Failures {
		printLine(out, "FAILED %s, in %s: `%s` %s", failed.Rule, failed.From, failed.Example, failed.Problem)
	}
	printLine(out, "%d of %d examples passed, in %d configured rules", r.Examples-len(r.Failures), r.Examples, r.Rules)
}

func testExample(rules *policy.Policy, rule policy.Rule, line policy.Line, wanted bool) (problem string) {
	switch fits, err := rules.Fits(rule, line); {
	case err != nil:
		return "does not parse: " + err.Error()
	case fits && !wanted:
		return "matches, and should not"
	case !fits && wanted:
		return "does not match"
	}
	// A stricter verdict is no fault in a rule that stops a command.
	if got, _ := rules.Line(line); wanted && (got.Verdict == policy.Allow) != (rule.Action == policy.Allow) && !got.ByMode() {
		return fmt.Sprintf("matches, but gets %s from the rule %s", got.Verdict, got.Rule)
	}
	return ""
}
