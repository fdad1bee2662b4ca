package audit_test

import (
	"fmt"
	"log"
	"os"

	"gsh/audit"
)

func Example() {
	dir, err := os.MkdirTemp("", "audit")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)

	records, err := audit.Open(dir, audit.Options{MaxSize: 10 << 20, Backups: 3})
	if err == nil {
		err = records.Append(audit.Record{Event: audit.Start, Command: "API_TOKEN=made-up make deploy", Verdict: "allow"})
	}
	if err != nil {
		log.Panic(err)
	}
	for entry, err := range audit.NewReader(dir).Entries() {
		fmt.Println(entry.Seq, entry.Event, entry.Command, err)
	}
	report, err := audit.Verify(dir)
	fmt.Println(report.Records, report.Problems, err)
	// Output:
	// 1 start API_TOKEN=[redacted] make deploy <nil>
	// 1 [] <nil>
}
