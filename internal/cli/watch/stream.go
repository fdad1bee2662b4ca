package watch

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"gsh/audit"
	"gsh/internal/approval"
	"gsh/internal/workspace"
)

// event is one line of the stream. Exactly one of its fields is set.
type event struct {
	Record  *audit.Record    `json:"record,omitempty"`
	Request *approval.Report `json:"request,omitempty"`
}

// Stream prints each new log record and each waiting request as a line of JSON,
// until ctx ends. Calls do not wait for it.
func Stream(ctx context.Context, user workspace.User, out io.Writer) error {
	store, logs, encoder := approval.Open(user), followLogs(user), json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for shown := map[string]bool{}; ctx.Err() == nil; time.Sleep(tick) {
		records, _ := logs.poll() // a damaged line in one log must not end the stream
		waiting, err := store.Waiting()
		for _, record := range records {
			err = errors.Join(err, encoder.Encode(event{Record: &record}))
		}
		still := map[string]bool{}
		for _, entry := range waiting {
			if still[entry.ID] = true; !shown[entry.ID] {
				err = errors.Join(err, encoder.Encode(event{Request: new(entry.Report())}))
			}
		}
		if shown = still; err != nil {
			return err
		}
	}
	return nil
}
