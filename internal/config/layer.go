package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"gsh/internal/sys/fsys"
	"gsh/internal/sys/lists"
)

// layer applies one file on top of the layers before it.
type layer struct {
	*loader
	Layer
	known []setting
}

// apply merges a file's content into the configuration.
func (l *loader) apply(path string, owner Owner, content []byte) error {
	root, err := parseDocument(fsys.NormalizeText(content))
	if err != nil {
		return blame(path, err)
	}
	l.reading = append(l.reading, fsys.RealPath(path))
	applied, err := l.applyTree(path, owner, root)
	l.reading, l.config.Layers = l.reading[:len(l.reading)-1], append(l.config.Layers, applied)
	return err
}

func (l *loader) applyTree(source string, owner Owner, root *value) (Layer, error) {
	current := layer{loader: l, Layer: Layer{Path: source, Owner: owner}}
	current.known = current.settings()
	if err := current.applyRoot(root); err != nil {
		return Layer{}, blame(source, err)
	}
	current.warnIgnored()
	if len(root.items) > 0 {
		l.stated = root.appendTo(append(l.stated, owner...))
	}
	return current.Layer, nil
}

// blame names the source of a fault, unless a file that it includes has been named.
func blame(source string, err error) error {
	if fault, ok := errors.AsType[*Error](err); ok && fault.Source == "" {
		fault.Source = source
	}
	return err
}

func (l *layer) applyRoot(root *value) error {
	// Included files come first, so that the file's own settings win.
	if at := slices.IndexFunc(root.items, func(v *value) bool { return v.key == "include" }); at >= 0 {
		if err := l.include(root.items[at]); err != nil {
			return err
		}
	}
	for _, entry := range root.items {
		var err error
		switch entry.key {
		case "rule":
			err = eachTable(entry, l.addRule)
		case "hook":
			err = eachTable(entry, l.addHook)
		case "credential":
			err = eachTable(entry, l.addCredential)
		case "include":
		case "locked":
			var locks []string
			locks, err = listOf(l.lockable)(entry)
			l.locks, l.lockFiles = lists.Union(l.locks, locks), append(l.lockFiles, l.Path)
		case "files", "sandbox", "network", "output", "approval", "undo", "audit":
			err = l.applyTable(entry)
		default:
			err = l.set("", entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *layer) applyTable(table *value) error {
	if table.kind != unstable.Table {
		if table.kind == unstable.Bool && (table.key == "sandbox" || table.key == "undo") {
			return errorAt(table.line, "%s is a table; write %[1]s.enabled = %s", table.key, table.text)
		}
		return table.wrong("a table that starts with [" + table.key + "]")
	}
	for _, entry := range table.items {
		if err := l.set(table.key, entry); err != nil {
			return err
		}
	}
	return nil
}

func eachTable(v *value, add func(*value) error) error {
	_, err := listOf(func(table *value) (struct{}, error) {
		if table.kind != unstable.Table {
			return struct{}{}, table.wrong("a table that starts with [[" + v.key + "]]")
		}
		return struct{}{}, add(table)
	})(v)
	return err
}

func (l *layer) set(table string, v *value) error {
	key := v.key
	if table != "" {
		key = table + "." + key
	}
	i := slices.IndexFunc(l.known, func(s setting) bool { return s.key == key })
	if i < 0 {
		return unknownKey(v, table, l.allKeys())
	}
	stored, err := l.known[i].apply(v, l.Owner != UntrustedProject && !l.config.Locks(key))
	l.config.TimeoutSet = l.config.TimeoutSet || stored && key == "timeout"
	l.publishSet = l.publishSet || stored && key == "network.publish"
	l.autoPublishSet = l.autoPublishSet || stored && key == "network.auto_publish" && l.Owner != UntrustedProject && !l.config.Locks("network.publish")
	if stored {
		if l.config.setBy == nil {
			l.config.setBy = map[string]string{}
		}
		l.config.setBy[key] = l.Path
	}
	if err == nil && !stored {
		l.Ignored = append(l.Ignored, Ignored{Line: v.line, Key: key, Locked: l.config.Locks(key)})
	}
	return err
}

// lockableKeys returns the keys and tables that an administrator can lock.
func (l *layer) lockableKeys() []string {
	var keys []string
	for _, s := range l.known {
		keys = append(keys, s.key)
	}
	return append(keys, "files", "sandbox", "network", "output", "approval", "undo", "audit", "rule", "hook", "credential")
}

func (l *layer) allKeys() []string {
	keys := append(l.lockableKeys(), "include", "locked", "hook.command", "hook.timeout")
	keys = append(keys, credentialKeys...)
	for _, key := range ruleKeys {
		keys = append(keys, "rule."+key)
	}
	return keys
}

func (l *layer) lockable(v *value) (string, error) {
	if l.Owner != Administrator {
		return "", errorAt(v.line, "only the administrator's file, %s, can lock keys", l.systemFile)
	}
	key, err := name(v)
	if keys := l.lockableKeys(); err == nil && !slices.Contains(keys, key) {
		err = errorAt(v.line, "cannot lock unknown key %s%s", quoted(key), suggest(key, keys, `name keys in full, as in "sandbox.enabled"`))
	}
	return key, err
}

func (l *layer) warnIgnored() {
	var untrusted []string
	for _, ignored := range l.Ignored {
		if ignored.Locked {
			place := l.Path
			if ignored.Line > 0 {
				place = fmt.Sprintf("%s:%d", l.Path, ignored.Line)
			}
			l.warn(fmt.Sprintf("%s: ignored %s, which %s locks", place, ignored.Key, strings.Join(l.lockFiles, " or ")))
		} else {
			untrusted = append(untrusted, fmt.Sprintf("%s (line %d)", ignored.Key, ignored.Line))
		}
	}
	if len(untrusted) == 0 {
		return
	}
	const shown = 5
	if len(untrusted) > shown {
		untrusted = append(untrusted[:shown], fmt.Sprintf("and %d more", len(untrusted)-shown))
	}
	l.warn(fmt.Sprintf("%s is not trusted, so it can only tighten; ignored %s. The user can read it and run `gsh trust`", l.Path, strings.Join(untrusted, ", ")))
}
