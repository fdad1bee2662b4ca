package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gsh/internal/agent"
	"gsh/internal/sys/fsys"
)

// Plan is the changes that wire or unwire one agent. Making it writes nothing.
type Plan struct {
	Changes []Change

	record   *record
	removing bool
}

// Change is what happens to one file.
type Change struct {
	Path string
	// About says what gsh's part of the file does.
	About string
	// Backup is where Apply saved the file as it was; empty for none.
	Backup string

	part          part
	before, after []byte
}

// IsUpgrade reports whether the file is as an earlier release wired it, which still works.
func (c Change) IsUpgrade() bool {
	if c.part.former == nil || c.before == nil {
		return false
	}
	wired, err := c.part.former(c.before)
	return err == nil && same(wired, c.before)
}

// Verb returns "create", "change" or "delete".
func (c Change) Verb() string {
	switch {
	case c.before == nil:
		return "create"
	case c.after == nil:
		return "delete"
	}
	return "change"
}

// Wire plans the agent's wiring. The plan has no changes when that is complete.
func (m Machine) Wire(name agent.Name) (*Plan, error) {
	saved, err := m.loadRecord(name)
	if err != nil {
		return nil, err
	}
	l := m.layout(name)
	earlier := m.partsOf(name, saved.Layouts)
	saved.Layouts = append(slices.DeleteFunc(saved.Layouts, func(old layout) bool { return old == l }), l)
	plan := &Plan{record: saved}
	for _, p := range m.partsOf(name, []layout{l}) {
		err := plan.edit(p, func(content []byte) ([]byte, error) {
			wired, err := p.add(content)
			switch original := saved.Originals[p.path]; {
			case err != nil || same(wired, content):
			case untouched(earlier, p.path, content, original):
				return p.add(original)
			default:
				saved.Originals[p.path], err = p.without(content, original)
			}
			return wired, err
		})
		if err != nil {
			return nil, err
		}
	}
	return plan, nil
}

// Unwire plans the removal of the agent's wiring, wherever it was put.
func (m Machine) Unwire(name agent.Name) (*Plan, error) {
	saved, err := m.loadRecord(name)
	if err != nil {
		return nil, err
	}
	plan := &Plan{record: saved, removing: true}
	parts := m.partsOf(name, slices.Insert(slices.Clone(saved.Layouts), 0, m.layout(name)))
	// Settings go before what they point at.
	for _, p := range slices.Backward(parts) {
		err := plan.edit(p, func(content []byte) ([]byte, error) {
			if untouched(parts, p.path, content, saved.Originals[p.path]) {
				return saved.Originals[p.path], nil
			}
			return p.without(content, saved.Originals[p.path])
		})
		if err != nil {
			return nil, err
		}
	}
	return plan, nil
}

func (m Machine) partsOf(name agent.Name, layouts []layout) (parts []part) {
	for _, l := range layouts {
		for _, p := range wiringOf(name).parts(m, l) {
			p.path = m.Root + p.path
			parts = append(parts, p)
		}
	}
	return parts
}

// untouched reports whether a file is just its original and one of the parts,
// so that the original's very bytes can be given back.
func untouched(parts []part, path string, content, original []byte) bool {
	return slices.ContainsFunc(parts, func(p part) bool {
		if p.path != path {
			return false
		}
		wired, err := p.add(original)
		if p.former != nil && !same(wired, content) {
			wired, err = p.former(original)
		}
		return err == nil && same(wired, content)
	})
}

func (p part) without(content, original []byte) ([]byte, error) {
	if content == nil {
		return nil, nil
	}
	return p.drop(content, original)
}

func same(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

func (plan *Plan) edit(p part, edit func(content []byte) ([]byte, error)) (err error) {
	if slices.ContainsFunc(plan.Changes, func(c Change) bool { return c.Path == p.path }) {
		return nil
	}
	change := Change{Path: p.path, About: p.about, part: p}
	if change.before, err = p.read(); err == nil {
		change.after, err = edit(change.before)
	}
	if err == nil && !same(change.before, change.after) {
		err = p.checkWritable()
		plan.Changes = append(plan.Changes, change)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", p.path, err)
	}
	return nil
}

func (p part) read() ([]byte, error) {
	if p.link {
		target, err := os.Readlink(p.path)
		if err == nil {
			return []byte(target), nil
		}
		if fsys.Exists(p.path) {
			return nil, errors.New("it is not a link; move it out of the way")
		}
		return nil, nil
	}
	content, err := fsys.ReadEdited(p.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return append([]byte{}, content...), err
}

// checkWritable respects a read-only file, which a rename would replace all the same.
func (p part) checkWritable() error {
	if info, err := os.Stat(p.path); !p.link && err == nil && info.Mode().Perm()&0o200 == 0 {
		return errors.New("it is read-only; make it writable first")
	}
	return nil
}

// Apply makes the changes. After a failure it can be planned and applied again.
func (plan *Plan) Apply() error {
	for _, change := range plan.Changes {
		if now, err := change.part.read(); err != nil || !same(now, change.before) {
			return fmt.Errorf("%s changed meanwhile, so nothing was written; run the command again", change.Path)
		}
	}
	if !plan.removing {
		if err := plan.record.save(); err != nil {
			return err
		}
	}
	for i := range plan.Changes {
		change := &plan.Changes[i]
		if err := change.backUp(plan.record.path); err != nil {
			return fmt.Errorf("cannot keep a backup of %s: %w", change.Path, err)
		}
		if err := change.write(plan.record.machine.System); err != nil {
			return fmt.Errorf("cannot %s %s: %w", change.Verb(), change.Path, err)
		}
	}
	if plan.removing {
		return plan.record.remove()
	}
	return nil
}

// backUp saves into the state folder, because settings often hold keys and
// commands cannot read that.
func (c *Change) backUp(recordPath string) error {
	if c.Verb() != "change" || c.part.link {
		return nil
	}
	dir := filepath.Join(filepath.Dir(recordPath), "backups")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, time.Now().Format("2006-01-02")+"-*-"+filepath.Base(c.Path))
	if err != nil {
		return err
	}
	c.Backup = file.Name()
	_, err = file.Write(c.before)
	return errors.Join(err, file.Sync(), file.Close())
}

// write makes the change. What a public one creates, every user can read.
func (c *Change) write(public bool) error {
	if public && c.after != nil {
		if err := makePublic(filepath.Dir(c.Path)); err != nil {
			return err
		}
	}
	switch {
	case c.part.link && c.after == nil:
		return os.Remove(c.Path)
	case c.part.link:
		// A missing link, even for a moment, sends a running agent to another shell.
		draft := c.Path + ".new"
		_ = os.Remove(draft) // left by a crash
		if err := os.MkdirAll(filepath.Dir(c.Path), 0o755); err != nil {
			return err
		}
		if err := os.Symlink(string(c.after), draft); err != nil {
			return err
		}
		return os.Rename(draft, c.Path)
	case c.after == nil:
		return os.Remove(fsys.Destination(c.Path))
	}
	path := fsys.Destination(c.Path) // a dotfile manager's link must stay one
	switch err := fsys.Replace(path, c.after); {
	case err != nil:
		return err
	case c.part.executable:
		return os.Chmod(path, 0o755)
	case public && c.before == nil:
		return os.Chmod(path, 0o644)
	}
	return nil
}
