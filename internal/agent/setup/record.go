package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"gsh/internal/agent"
	"gsh/internal/sys/fsys"
)

const recordVersion = 1

// record is what it takes to undo an agent's wiring.
type record struct {
	Version int      `json:"version"`
	Layouts []layout `json:"layouts"`
	// Originals holds each changed file as it would be without gsh; null for none.
	Originals map[string][]byte `json:"originals"`

	path    string
	machine Machine
}

func (m Machine) loadRecord(name agent.Name) (*record, error) {
	r := &record{Version: recordVersion, path: agent.TracesOf(name, m.stateDir()).SetupRecord(), machine: m}
	text, err := os.ReadFile(r.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case m.System && errors.Is(err, fs.ErrPermission): // any user may check the wiring
	case err != nil:
		return nil, err
	case json.Unmarshal(text, r) != nil || r.Version != recordVersion:
		return nil, fmt.Errorf("%s is damaged or from a newer gsh; remove it and try again", r.path)
	}
	if r.Originals == nil {
		r.Originals = map[string][]byte{}
	}
	return r, nil
}

// save leaves an unchanged record alone, so that a repeated set-up writes nothing.
func (r *record) save() error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	if old, _ := os.ReadFile(r.path); string(old) == string(text) {
		return nil
	}
	if r.machine.System { // each user's gsh looks whether the record is there
		if err := makePublic(filepath.Dir(r.path)); err != nil {
			return err
		}
	}
	return fsys.Replace(r.path, text)
}

func (r *record) remove() error {
	for _, l := range r.Layouts {
		for _, dir := range []string{filepath.Dir(l.launcher()), l.Own, filepath.Dir(l.Own)} {
			_ = os.Remove(r.machine.Root + dir) // only if it is empty
		}
	}
	return fsys.Remove(r.path)
}
