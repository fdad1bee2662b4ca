package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"gsh/internal/profile"
	"gsh/internal/site"
	"gsh/internal/supervisor/wardens"
	"gsh/internal/sys/safetext"
	"gsh/internal/wire"
	"gsh/sandbox"
)

type processReport struct {
	Pid       int      `json:"pid"`
	HostPid   int      `json:"host_pid"`
	Args      []string `json:"args"`
	Addresses []string `json:"addresses"`
	Output    string   `json:"output"`
}

type stopReport struct {
	Stopped int `json:"stopped"`
}

func newPsCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "ps [--json]",
		Short: "List what still runs in this workspace's sandbox",
		Long: `List what still runs in this workspace's sandbox. PID is the number that kill
takes inside the sandbox, and HOST-PID the one that it takes outside. A server's
address is the one at which you reach it. The list ends with the files that get the
output of an agent's jobs.`,
		Args: cobra.NoArgs,
		RunE: withSite(site.Here, func(command *cobra.Command, here *site.Site, _ []string) error {
			jobs, err := sandbox.Jobs(profile.Keepers(here.User, here.Workspace))
			out, records := command.OutOrStdout(), wardens.In(here.User.StateOf(here.Workspace)).List()
			switch {
			case asJSON:
				for _, job := range jobs {
					_ = printJSON(out, processReport{job.InnerPid, job.Pid, job.Args, list(job.Addresses), wardens.OutputOf(job.Pid, records)})
				}
			case len(jobs) > 0:
				printJobs(out, jobs, records)
			case err == nil:
				fmt.Fprintln(out, "Nothing is running.")
			}
			return err
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON object for each process")
	return command
}

func printJobs(out io.Writer, jobs []sandbox.Job, records []wardens.Record) {
	fmt.Fprintf(out, "%7s %8s  %s\n", "PID", "HOST-PID", "COMMAND")
	for _, job := range jobs {
		fmt.Fprintf(out, "%7d %8d  %s\n", job.InnerPid, job.Pid, describeJob(job))
		for _, address := range job.Addresses {
			fmt.Fprintf(out, "%16s  listens at %s\n", "", address)
		}
	}
	for _, record := range records {
		if !record.Guarded {
			printLine(out, "The jobs of `%s` have lost their warden, and can start and change nothing.", record.Command)
		} else if record.Output != "" {
			printLine(out, "The output of `%s` goes to %s", record.Command, record.Output)
		}
	}
}

func describeJob(job sandbox.Job) string {
	const longest = 200
	switch args := job.Args; wire.Role(args[0]) {
	case wire.Shell, wire.Job, wire.Stub:
		return args[0] // the rest is gsh's own plumbing
	default:
		return safetext.Line(safetext.Shorten(strings.Join(args, " "), longest))
	}
}

func newStopCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "stop [--json]",
		Short: "End what still runs in this workspace's sandbox",
		Long: `End what still runs in this workspace's sandbox: TERM, and KILL a second later.
Run from inside a call, it spares that call.`,
		Args: cobra.NoArgs,
		RunE: withSite(site.Here, func(command *cobra.Command, here *site.Site, _ []string) error {
			switch count, err := sandbox.Stop(profile.Keepers(here.User, here.Workspace)); {
			case err != nil:
				return err
			case asJSON:
				return printJSON(command.OutOrStdout(), stopReport{count})
			case count == 0:
				fmt.Fprintln(command.OutOrStdout(), "Nothing was running.")
			case count == 1:
				fmt.Fprintln(command.OutOrStdout(), "Stopped 1 process.")
			default:
				fmt.Fprintf(command.OutOrStdout(), "Stopped %d processes.\n", count)
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the count as JSON")
	return command
}
