package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gsh/internal/approval"
	"gsh/internal/approval/explain"
	"gsh/internal/config"
	"gsh/internal/decide"
	"gsh/internal/site"
	"gsh/policy"
)

func newPolicyShowCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "show [--json]",
		Short: "Show every setting and rule in force, and where each came from",
		Args:  cobra.NoArgs,
		RunE: withSite(loadSite, func(command *cobra.Command, here *site.Site, _ []string) error {
			report := reportPolicy(&here.Config)
			if asJSON {
				return printJSON(command.OutOrStdout(), report)
			}
			showPolicy(command.OutOrStdout(), here, report)
			return nil
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print it as JSON")
	return command
}

type policyReport struct {
	Files       []fileReport       `json:"files"`
	Settings    []settingReport    `json:"settings"`
	Rules       []ruleReport       `json:"rules"`
	Hooks       [][]string         `json:"hooks"`
	Credentials []credentialReport `json:"credentials"`
	Builtins    []builtinReport    `json:"builtin_rules"`
}

type fileReport struct {
	Path    string   `json:"path"`
	Owner   string   `json:"owner"`
	Ignored []string `json:"ignored"`
}

type settingReport struct {
	Key    string `json:"key"`
	Value  any    `json:"value"`
	From   string `json:"from,omitempty"`
	Locked bool   `json:"locked"`
	text   string
}

type ruleReport struct {
	ID      string         `json:"id"`
	From    string         `json:"from"`
	Action  string         `json:"action"`
	Command []string       `json:"command,omitempty"`
	Flags   []string       `json:"flags,omitempty"`
	Unless  []string       `json:"unless,omitempty"`
	Grants  []explain.Need `json:"grants"`
}

type credentialReport struct {
	Env     string   `json:"env"`
	Hosts   []string `json:"hosts"`
	Methods []string `json:"methods,omitempty"`
	Paths   []string `json:"paths,omitempty"`
}

type builtinReport struct {
	ID string `json:"id"`
	// Action is "ask", "deny" or "off".
	Action string `json:"action"`
	Reason string `json:"reason"`
}

func reportPolicy(c *config.Config) policyReport {
	report := policyReport{Files: []fileReport{}, Rules: []ruleReport{}, Hooks: [][]string{}, Credentials: []credentialReport{}}
	for _, layer := range c.Layers {
		file := fileReport{layer.Path, string(layer.Owner), []string{}}
		for _, ignored := range layer.Ignored {
			why := "it needs `gsh trust`"
			if ignored.Locked {
				why = "the administrator has locked it"
			}
			file.Ignored = append(file.Ignored, fmt.Sprintf("line %d, %s, is ignored: %s", ignored.Line, ignored.Key, why))
		}
		report.Files = append(report.Files, file)
	}
	for _, setting := range c.Settings() {
		report.Settings = append(report.Settings, settingReport{setting.Key, setting.Value, setting.From, c.Locks(setting.Key), setting.Text})
	}
	for _, rule := range c.Policy.Rules {
		report.Rules = append(report.Rules, ruleReport{rule.ID, rule.Origin, rule.Action.String(), rule.Command, rule.Flags, rule.Unless, explain.Gifts(rule.Grant)})
	}
	for _, hook := range c.Hooks {
		report.Hooks = append(report.Hooks, hook.Command)
	}
	for _, credential := range c.Credentials {
		report.Credentials = append(report.Credentials, credentialReport{credential.Env, credential.Hosts, credential.Methods, credential.Paths})
	}
	for _, rule := range policy.Builtins() {
		action := rule.Action.String()
		if c.Policy.NoBuiltins || slices.Contains(c.Policy.Disabled, rule.ID) {
			action = "off"
		}
		report.Builtins = append(report.Builtins, builtinReport{rule.ID, action, rule.Reason})
	}
	return report
}

func showPolicy(out io.Writer, here *site.Site, report policyReport) {
	c := &here.Config
	printLine(out, "mode %s, timeout %s, max_timeout %s", c.Policy.Mode, c.Timeout, c.MaxTimeout)
	fmt.Fprintln(out, "\nFiles:")
	for _, file := range report.Files {
		printLine(out, "  %s (%s)", file.Path, file.Owner)
		for _, ignored := range file.Ignored {
			printLine(out, "    %s", ignored)
		}
	}
	if len(c.Layers) == 0 {
		printLine(out, "  none; yours would be %s", c.UserFile)
	}
	if len(c.Locked) > 0 {
		printLine(out, "  locked: %s", strings.Join(c.Locked, ", "))
	}
	fmt.Fprintln(out, "\nSettings:")
	for _, setting := range report.Settings {
		showSetting(out, setting)
	}
	for _, rule := range c.Policy.Rules {
		fmt.Fprintln(out)
		printLine(out, "# from %s", rule.Origin)
		fmt.Fprint(out, config.FormatRule(rule, here.User.Home))
	}
	for _, hook := range report.Hooks {
		fmt.Fprintln(out)
		printLine(out, "Hook: %s", strings.Join(hook, " "))
	}
	for _, credential := range report.Credentials {
		fmt.Fprintln(out)
		printLine(out, "Credential: %s goes to %s", credential.Env, strings.Join(slices.Concat(credential.Hosts, credential.Methods, credential.Paths), " "))
	}
	fmt.Fprintln(out, "\nBuilt-in rules:")
	for _, rule := range report.Builtins {
		printLine(out, "  %-5s %-19s %s", rule.Action, rule.ID, rule.Reason)
	}
	fmt.Fprintln(out, "\nOther ids that a refusal can name, which follow from the settings above:")
	for _, row := range approval.Wrap(strings.Join(decide.RuleIDs(), ", "), 78) {
		printLine(out, "  %s", strings.TrimSpace(row))
	}
}

func showSetting(out io.Writer, setting settingReport) {
	var notes []string
	if setting.From != "" {
		notes = append(notes, "from "+setting.From)
	}
	if setting.Locked {
		notes = append(notes, "locked")
	}
	if len(notes) > 0 {
		setting.text += "  # " + strings.Join(notes, "; ")
	}
	printLine(out, "  %s = %s", setting.Key, setting.text)
}
