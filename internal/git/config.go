package git

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"gsh/internal/sys/fsys"
)

// setting is one variable. Its section and name are in lower case.
type setting struct{ section, subsection, name, value string }

func newSetting(key, value string) setting {
	section, rest, _ := strings.Cut(key, ".")
	dot := strings.LastIndexByte(rest, '.')
	return setting{strings.ToLower(section), rest[:max(dot, 0)], strings.ToLower(rest[dot+1:]), value}
}

func (e setting) key() string {
	if e.subsection == "" {
		return e.section + "." + e.name
	}
	return e.section + "." + e.subsection + "." + e.name
}

const maxConfigSize = 4 << 20

var errSyntax = errors.New("bad syntax")

// configParser reads the syntax in git-config(1). It rejects whatever git might read
// in another way, such as a NUL or a lone carriage return.
type configParser struct {
	rest    string
	current setting
}

func parseConfig(text string) ([]setting, error) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n") + "\n"
	if strings.ContainsAny(text, "\x00\r") {
		return nil, errors.New("it holds a NUL or a stray carriage return")
	}
	p := configParser{rest: text}
	var settings []setting
	for {
		var err error
		switch p.rest = strings.TrimLeft(p.rest, " \t\n"); {
		case p.rest == "":
			return settings, nil
		case p.rest[0] == '#' || p.rest[0] == ';':
			p.skipLine()
		case p.rest[0] == '[':
			err = p.header()
		default:
			err = p.variable()
			settings = append(settings, p.current)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", 1+strings.Count(text[:max(0, len(text)-len(p.rest)-1)], "\n"), err)
		}
	}
}

func (p *configParser) skipLine() { _, p.rest, _ = strings.Cut(p.rest, "\n") }

func (p *configParser) next() byte {
	if p.rest == "" {
		return '\n'
	}
	c := p.rest[0]
	p.rest = p.rest[1:]
	return c
}

func (p *configParser) word(extra string) string {
	rest := strings.TrimLeft(p.rest, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-"+extra)
	word := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return strings.ToLower(word)
}

func (p *configParser) skipBlanks() { p.rest = strings.TrimLeft(p.rest, " \t") }

func (p *configParser) header() error {
	p.next()
	name := p.word(".")
	if p.skipBlanks(); strings.HasPrefix(p.rest, `"`) {
		p.next()
		quoted := []byte{'.'}
		for c := p.next(); c != '"'; c = p.next() {
			if c == '\\' {
				c = p.next()
			}
			if c == '\n' {
				return errSyntax
			}
			quoted = append(quoted, c)
		}
		name += string(quoted)
	}
	p.current.section, p.current.subsection, _ = strings.Cut(name, ".")
	if p.next() != ']' || p.current.section == "" {
		return errSyntax
	}
	return nil
}

func (p *configParser) variable() (err error) {
	p.current.name, p.current.value = p.word(""), "true"
	p.skipBlanks()
	switch c := p.next(); {
	case p.current.name == "" || p.current.section == "" || c != '=' && c != '\n':
		return errSyntax
	case c == '=':
		p.current.value, err = p.value()
	}
	return err
}

func (p *configParser) value() (string, error) {
	var value, blanks []byte
	for quoted := false; ; {
		c := p.next()
		switch {
		case c == '\n' && quoted:
			return "", errSyntax
		case c == '\n':
			return string(value), nil
		case !quoted && (c == '#' || c == ';'):
			p.skipLine()
			return string(value), nil
		case !quoted && (c == ' ' || c == '\t'):
			if len(value) > 0 {
				blanks = append(blanks, c)
			}
			continue
		}
		value, blanks = append(value, blanks...), nil
		switch c {
		case '"':
			quoted = !quoted
		case '\\':
			switch at := strings.IndexByte("\nntb\\\"", p.next()); {
			case at < 0:
				return "", errSyntax
			case at > 0: // the first continues the line
				value = append(value, "\n\t\b\\\""[at-1])
			}
		default:
			value = append(value, c)
		}
	}
}

// Config is the content of one config file. It is parsed only if it may hold what is asked for.
type Config []byte

// ReadConfig reads a config file. One that cannot be read is empty.
func ReadConfig(file string) Config {
	content, _ := fsys.Read(file, maxConfigSize)
	return content
}

// Values returns the values of a name in a section, with any subsection. Both
// are in lower case. A malformed file has no values.
func (c Config) Values(section, name string) (values []string) {
	if lower := bytes.ToLower(c); !bytes.Contains(lower, []byte(name)) || !bytes.Contains(lower, []byte(section)) {
		return nil
	}
	settings, _ := parseConfig(string(c))
	for _, e := range settings {
		if e.section == section && e.name == name && e.value != "" {
			values = append(values, e.value)
		}
	}
	return values
}

// ConfiguredPath returns the file that a setting's value names.
func ConfiguredPath(value, home, relativeTo string) string {
	return filepath.Clean(fsys.From(relativeTo, fsys.ExpandHome(value, home)))
}

// configFiles returns the user's config files and the repository's, the one that
// counts most last. configHome is the XDG folder, or "" for the usual one.
func (r Repo) configFiles(home, configHome string) []string {
	files := []string{filepath.Join(cmp.Or(configHome, filepath.Join(home, ".config")), "git", "config"), filepath.Join(home, ".gitconfig")}
	if r.CommonDir != "" {
		files = append(files, filepath.Join(r.CommonDir, "config"))
	}
	if r.GitDir != "" {
		files = append(files, filepath.Join(r.GitDir, "config.worktree"))
	}
	return files
}

// CorePaths returns every path that the config files give to a name in the core
// section, such as hookspath. git obeys the last.
func (r Repo) CorePaths(name, home, configHome string) (paths []string) {
	for _, file := range r.configFiles(home, configHome) {
		for _, value := range ReadConfig(file).Values("core", name) {
			paths = append(paths, ConfiguredPath(value, home, r.Root))
		}
	}
	return paths
}
