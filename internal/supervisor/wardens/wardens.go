// Package wardens keeps a record for each call whose jobs live on. The call's
// warden holds it locked and removes it at the end, so one that is there
// without a lock tells of a warden that was killed.
package wardens

import (
	"os"
	"path/filepath"

	"gsh/internal/sys/fsys"
	"gsh/internal/wire/codec"
)

const (
	version = 1
	// maxListed bounds the work that records add to each call.
	maxListed = 256
)

// Record describes the jobs that one call has left.
type Record struct {
	Call, Session, Command string
	// Members are the jobs' pids on the host, when the call ended.
	Members []int
	// Output is the file that gets their later output, if the relay has it. Pipes
	// are what they write to, as Linux's /proc names them.
	Output string
	Pipes  []string
	// Guarded is set by List while the warden lives.
	Guarded bool

	version int
}

// Fields implements codec.Message.
func (r *Record) Fields(c *codec.Codec) {
	c.Ints(&r.version)
	c.Strings(&r.Call, &r.Session, &r.Command, &r.Output)
	codec.List(c, &r.Members, codec.Integer)
	c.Lists(&r.Pipes)
}

// Folder holds one workspace's records.
type Folder string

// In returns the folder within a workspace's state.
func In(state string) Folder { return Folder(filepath.Join(state, "wardens")) }

// List returns the records that this version can read.
func (f Folder) List() (records []Record) {
	names, _ := fsys.List(string(f), maxListed)
	for _, name := range names {
		path := filepath.Join(string(f), name)
		// The order matters: a record is locked before it is written, and removed before it is unlocked.
		content, _ := fsys.Read(path, fsys.SmallFile)
		var record Record
		if codec.Decode(content, &record) != nil || record.version != version || record.Call != name {
			continue
		}
		if record.Guarded = fsys.IsLocked(path); record.Guarded || fsys.Exists(path) {
			records = append(records, record)
		}
	}
	return records
}

// Remove reports whether it was the one to remove a call's record.
func (f Folder) Remove(call string) bool { return os.Remove(filepath.Join(string(f), call)) == nil }
