package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"gsh/audit"
	"gsh/internal/approval"
	"gsh/internal/config"
	"gsh/internal/site"
	"gsh/internal/sys/safetext"
)

func newTrustCommand() *cobra.Command {
	var revoke, dryRun, asJSON bool
	command := &cobra.Command{
		Use:   "trust [--dry-run | --revoke] [--json]",
		Short: "Let this project's .gsh.toml loosen the guard",
		Long: `Let this project's .gsh.toml loosen the guard. Until then it can only tighten.
Trust is bound to the file's path and content, so any edit withdraws it.
It prints the file, and what has changed since it was last trusted.`,
		Args: cobra.NoArgs,
		RunE: withSite(site.Here, func(command *cobra.Command, here *site.Site, _ []string) error {
			if revoke {
				return distrust(command.OutOrStdout(), here)
			}
			return trust(command.OutOrStdout(), here, dryRun, asJSON)
		}),
	}
	command.Flags().BoolVar(&dryRun, "dry-run", false, "show what trust would change, and change nothing")
	command.Flags().BoolVar(&revoke, "revoke", false, "withdraw the trust")
	command.Flags().BoolVar(&asJSON, "json", false, "print the review as JSON")
	command.MarkFlagsMutuallyExclusive("dry-run", "revoke")
	command.MarkFlagsMutuallyExclusive("json", "revoke")
	return command
}

type trustReport struct {
	Path    string            `json:"path"`
	Trusted bool              `json:"trusted"`
	Changes string            `json:"changes"`
	Loosens []looseningReport `json:"loosens"`
}

type looseningReport struct {
	Line   int    `json:"line"`
	Key    string `json:"key"`
	Locked bool   `json:"locked"`
}

func trust(out io.Writer, here *site.Site, dryRun, asJSON bool) error {
	review, err := config.ReviewProject(here.User, here.Workspace, here.Env)
	if err != nil {
		return err
	}
	report := trustReport{review.Path, review.Trusted || !dryRun, changesSinceTrust(review), []looseningReport{}}
	for _, setting := range review.Loosens {
		report.Loosens = append(report.Loosens, looseningReport(setting))
	}
	if !review.Trusted && !dryRun {
		if err := recordTrust(here, review.Audit, "trust"); err != nil {
			return err
		}
		if err := review.Trust(); err != nil {
			return err
		}
	}
	if asJSON {
		return printJSON(out, report)
	}
	printReview(out, review, report.Changes)
	switch {
	case review.Trusted:
		printLine(out, "%s is already trusted.", review.Path)
	case dryRun:
		printLine(out, "%s is not trusted. `gsh trust` would put the lines marked \"loosens\" in force.", review.Path)
	default:
		printLine(out, "Trusted %s, until it is edited or you run `gsh trust --revoke`.", review.Path)
	}
	return nil
}

// printReview shows the file, with a mark on the lines that loosen, and then
// what has changed since it was last trusted.
func printReview(out io.Writer, review config.Review, changes string) {
	marks := map[int]string{}
	for _, setting := range review.Loosens {
		if marks[setting.Line] = "loosens"; setting.Locked {
			marks[setting.Line] = "locked"
		}
	}
	for i, line := range strings.Split(strings.TrimRight(review.Text, "\n"), "\n") {
		fmt.Fprintf(out, "%-7s %3d  %s\n", marks[i+1], i+1, safetext.Block(line))
	}
	if changes != "" {
		fmt.Fprintf(out, "\nChanged since it was last trusted:\n%s\n", safetext.Block(changes))
	}
}

// changesSinceTrust returns the hunks of a unified diff, or "".
func changesSinceTrust(review config.Review) string {
	earlier, known := review.LastTrusted()
	if !known {
		return ""
	}
	patch := string(diff.Diff("", []byte(earlier), "", []byte(review.Text)))
	return patch[max(strings.Index(patch, "@@"), 0):]
}

func distrust(out io.Writer, here *site.Site) error {
	was, err := config.Distrust(here.User, here.Workspace)
	if err != nil {
		return err
	}
	if !was {
		fmt.Fprintln(out, "This project was not trusted.")
		return nil
	}
	fmt.Fprintln(out, "This project's file can now only tighten.")
	if here.Configure() != nil {
		// A broken file is a good reason to withdraw trust, and must not hinder it.
		here.Config = config.Default()
	}
	return recordTrust(here, here.Config.Audit, "distrust")
}

func recordTrust(here *site.Site, settings config.Audit, op string) error {
	return approval.Record(here.User, settings, audit.Record{
		Event: audit.Approval, Op: op, By: approval.Person("gsh trust"),
		Workspace: here.Workspace.Root, Path: filepath.Join(here.Workspace.Root, config.ProjectFile),
	})
}
