package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gsh/internal/site"
	"gsh/internal/sys/safetext"
	"gsh/policy"
)

func newPolicyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "policy show | test | import FILE",
		Short: "Show the rules in force, test them, or convert another tool's",
		Args:  cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return statusError{fmt.Errorf("usage: gsh %s", command.Use), 2}
		},
	}
	test := &cobra.Command{
		Use: "test", Short: "Check each configured rule against its match and no_match examples", Args: cobra.NoArgs,
		RunE: withSite(loadSite, func(command *cobra.Command, here *site.Site, _ []string) error {
			return testPolicy(command.OutOrStdout(), here)
		}),
	}
	command.AddCommand(
		newPolicyShowCommand(),
		test,
		newPolicyImportCommand(),
	)
	return command
}

func printLine(out io.Writer, format string, args ...any) {
	fmt.Fprintln(out, safetext.Line(fmt.Sprintf(format, args...)))
}

func testPolicy(out io.Writer, here *site.Site) error {
	rules, examples, failures := here.Decider().Rules, 0, 0
	for _, rule := range here.Config.Policy.Rules {
		for i, source := range slices.Concat(rule.Match, rule.NoMatch) {
			examples++
			if problem := testExample(rules, rule, lineAt(here, source, here.Dir), i < len(rule.Match)); problem != "" {
				failures++
				printLine(out, "FAILED %s, in %s: `%s` %s", cmp.Or(rule.ID, strings.Join(rule.Command, ", ")), rule.Origin, source, problem)
			}
		}
	}
	printLine(out, "%d of %d examples passed, in %d configured rules", examples-failures, examples, len(here.Config.Policy.Rules))
	if failures > 0 {
		return exitStatus(1)
	}
	return nil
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
