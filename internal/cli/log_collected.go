package cli

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"

	"gsh/audit"
	"gsh/internal/sys/safetext"
)

type collectedReport struct {
	Intact   bool           `json:"intact"`
	Records  int            `json:"records"`
	Logs     []collectedLog `json:"logs"`
	Problems []string       `json:"problems"`
}

type collectedLog struct {
	Machine   string `json:"machine"`
	User      string `json:"user"`
	Workspace string `json:"workspace"`
	Records   int    `json:"records"`
	First     int64  `json:"first"`
	Last      int64  `json:"last"`
	Hash      string `json:"hash"`
	Shortened int    `json:"shortened"`
}

// verifyCollected checks a collector's files as one, since a log runs on across their rotation.
func verifyCollected(out io.Writer, paths []string, asJSON bool) error {
	var collection audit.Collection
	for _, path := range paths {
		if err := addCollected(&collection, path); err != nil {
			return usageError("%w", err)
		}
	}
	logs, problems := collection.Verify()
	if len(logs)+len(problems) == 0 {
		return usageError("there is no record of gsh's in %s", strings.Join(paths, ", "))
	}
	report := collectedReport{Intact: len(problems) == 0, Logs: []collectedLog{}, Problems: list(problems)}
	for _, log := range logs {
		report.Records, report.Logs = report.Records+log.Records, append(report.Logs, collectedLog(log))
	}
	if !asJSON {
		report.print(out)
	} else if err := printJSON(out, report); err != nil {
		return err
	}
	return failUnless(report.Intact)
}

func addCollected(collection *audit.Collection, path string) error {
	if path == "-" {
		return collection.Add("stdin", os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return collection.Add(path, file)
}

func (r collectedReport) print(out io.Writer) {
	for _, log := range r.Logs {
		printLine(out, "%s@%s %s: records %d to %d, ending in hash %s", cmp.Or(log.User, "?"), cmp.Or(log.Machine, "?"), log.Workspace, log.First, log.Last, log.Hash)
		if log.Shortened > 0 {
			printLine(out, "  %s had to be cut to fit syslog, so only the place in the chain is checked", safetext.Counted(log.Shortened, "record"))
		}
	}
	for _, problem := range r.Problems {
		printLine(out, "%s", problem)
	}
	if r.Intact {
		printLine(out, "The collected records are intact: %d, from %s.", r.Records, safetext.Counted(len(r.Logs), "log"))
	} else {
		printLine(out, "Records have been lost or changed since they were written.")
	}
}

func namesCollectedFiles(args []string) bool {
	verifies := slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--verify") })
	return verifies && slices.ContainsFunc(args, func(arg string) bool { return arg == "-" || arg == "--" || !strings.HasPrefix(arg, "-") })
}
