package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gsh/internal/config"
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
	onSite := func(use, short string, run func(io.Writer, *site.Site) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: withSite(loadSite, func(command *cobra.Command, here *site.Site, _ []string) error {
			return run(command.OutOrStdout(), here)
		})}
	}
	command.AddCommand(
		onSite("show", "Show the rules in force, and where each came from", showPolicy),
		onSite("test", "Check each configured rule against its match and no_match examples", testPolicy),
		newPolicyImportCommand(),
	)
	return command
}

func printLine(out io.Writer, format string, args ...any) {
	fmt.Fprintln(out, safetext.Line(fmt.Sprintf(format, args...)))
}

func showPolicy(out io.Writer, here *site.Site) error {
	c := here.Config
	printLine(out, "mode %s, timeout %s, max_timeout %s", c.Policy.Mode, c.Timeout, c.MaxTimeout)
	fmt.Fprintln(out, "\nFiles:")
	for _, layer := range c.Layers {
		printLine(out, "  %s (%s)", layer.Path, layer.Owner)
		for _, ignored := range layer.Ignored {
			why := "it needs `gsh trust`"
			if ignored.Locked {
				why = "the administrator has locked it"
			}
			printLine(out, "    line %d, %s, is ignored: %s", ignored.Line, ignored.Key, why)
		}
	}
	if len(c.Layers) == 0 {
		printLine(out, "  none; yours would be %s", c.UserFile)
	}
	if len(c.Locked) > 0 {
		printLine(out, "  locked: %s", strings.Join(c.Locked, ", "))
	}
	for _, rule := range c.Policy.Rules {
		fmt.Fprintln(out)
		printLine(out, "# from %s", rule.Origin)
		fmt.Fprint(out, config.FormatRule(rule, here.User.Home))
	}
	for _, hook := range c.Hooks {
		fmt.Fprintln(out)
		printLine(out, "Hook: %s", strings.Join(hook.Command, " "))
	}
	fmt.Fprintln(out, "\nBuilt-in rules:")
	for _, rule := range policy.Builtins() {
		action := rule.Action.String()
		if c.Policy.NoBuiltins || slices.Contains(c.Policy.Disabled, rule.ID) {
			action = "off"
		}
		printLine(out, "  %-5s %-19s %s", action, rule.ID, rule.Reason)
	}
	return nil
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
