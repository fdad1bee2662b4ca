package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"gsh/audit"
	"gsh/internal/cli/logview"
	"gsh/internal/config"
	"gsh/internal/site"
	"gsh/internal/sys/safetext"
	"gsh/policy"
)

type verifyReport struct {
	Intact   bool     `json:"intact"`
	Records  int      `json:"records"`
	Hash     string   `json:"hash"`
	Problems []string `json:"problems"`
}

type refusalReport struct {
	Count   int    `json:"count"`
	Example string `json:"example"`
	Rule    string `json:"rule"`
	Reason  string `json:"reason"`
	Remedy  string `json:"remedy"`
}

func verifyLog(out io.Writer, dir string, asJSON bool) error {
	report, err := audit.Verify(dir)
	if err != nil {
		return err
	}
	intact := len(report.Problems) == 0
	switch {
	case asJSON:
		err = printJSON(out, verifyReport{intact, report.Records, report.Hash, list(report.Problems)})
	case !intact:
		for _, problem := range report.Problems {
			printLine(out, "%s", problem)
		}
		fmt.Fprintln(out, "The log has been changed since it was written.")
	case report.Records == 0:
		fmt.Fprintln(out, "The log is empty.")
	default:
		fmt.Fprintf(out, "The log is intact: %d records, ending in hash %s.\n", report.Records, report.Hash)
		if report.Torn {
			fmt.Fprintln(out, "A writer was killed in the middle of one more; the next call drops what it left.")
		}
	}
	return cmp.Or(err, failUnless(intact))
}

func summarizeLog(out io.Writer, items []*logview.Item, o *logOptions) error {
	here, err := loadSite()
	if err != nil {
		return err
	}
	shown := cmp.Or(o.last, 10)
	refusals := logview.Refusals(items)
	if len(refusals) == 0 && !o.asJSON {
		fmt.Fprintln(out, "Nothing was refused.")
	}
	for _, refusal := range refusals[:min(uint(len(refusals)), shown)] {
		latest, remedy := refusal.Latest, remedyFor(here, refusal)
		if o.asJSON {
			if err := printJSON(out, refusalReport{refusal.Count, refusal.Offence(), latest.Rule, latest.Reason, remedy}); err != nil {
				return err
			}
			continue
		}
		why := latest.Reason
		if latest.Rule != "" {
			why += " (rule " + latest.Rule + ")"
		}
		fmt.Fprintf(out, "%5d  %s\n       %s\n", refusal.Count, safetext.Line(safetext.Shorten(refusal.Offence(), 200)), safetext.Line(why))
		for line := range strings.Lines(remedy) {
			fmt.Fprintf(out, "         %s", safetext.Block(line))
		}
		fmt.Fprintln(out)
	}
	return nil
}

// remedyFor returns the lines of configuration that would let a refused thing
// pass. It never offers to switch a safety rule off, or to open a secret for good.
func remedyFor(here *site.Site, refusal logview.Refusal) string {
	latest := refusal.Latest
	const caseByCase = "# A safety rule: approve it when it asks, or run it yourself\n"
	switch {
	case latest.Host != "":
		return config.FormatRule(policy.Rule{Action: policy.Allow, Grant: policy.Grant{Network: []string{latest.Host}}}, here.User.Home)
	case latest.Event == audit.Blocked && (latest.Rule == "outside-workspace" || latest.Rule == "allow-list"):
		return config.FormatRule(policy.Rule{Action: policy.Allow, Grant: policy.Grant{Write: []string{latest.Path}}}, here.User.Home)
	case latest.Event == audit.Blocked && latest.Path != "":
		return caseByCase
	}
	rules := here.Config.Policy.Rules
	if i := slices.IndexFunc(rules, func(r policy.Rule) bool { return r.ID == latest.Rule && r.Action != policy.Allow }); i >= 0 {
		return "# Change or remove that rule in " + safetext.Line(rules[i].Origin) + "\n"
	}
	isBuiltin := slices.ContainsFunc(policy.Builtins(), func(b policy.Builtin) bool { return b.ID == latest.Rule })
	if isBuiltin && latest.Rule != "write-outside" || latest.Rule == "unsaved" {
		return caseByCase
	}
	// The log holds no rule for "always", and today's configuration may differ: ask again.
	decision := decideOn(here, refusal.Offence(), latest.Dir)
	rule := decision.Always
	if opensSecret := len(rule.Grant.Read)+len(rule.Grant.Env) > 0 || rule.Grant.NoSandbox; opensSecret {
		return caseByCase
	} else if decision.Verdict == policy.Ask && decision.Rule == latest.Rule && (len(rule.Command) > 0 || rule.Grant.Widens()) {
		return config.FormatRule(rule, here.User.Home)
	}
	if latest.Rule == "mode-ask" || latest.Rule == "mode-ask-all" {
		return "# Allow the command with a [[rule]], or choose another mode\n"
	}
	return "# No rule can allow this\n"
}
