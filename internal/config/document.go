package config

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"
)

// value is a TOML value that remembers where it was written.
//
// go-toml's decoder is not used: it ignores the case of keys, gives no line for
// a wrong value, and its reflection would be paid for on every call.
type value struct {
	key  string // empty in a list
	line int
	kind unstable.Kind
	text string
	// items are a list's elements or a table's entries.
	items []*value
	// declared is set on a table whose [header] has been seen.
	declared bool
}

// appendTo writes a value in a form that no other has, whatever the file's layout.
func (v *value) appendTo(b []byte) []byte {
	b = append(strconv.AppendQuote(strconv.AppendQuote(b, v.key), v.text), '(')
	for _, item := range v.items {
		b = item.appendTo(b)
	}
	return append(b, ')')
}

// No table has nearly this many keys; the limit keeps a junk file quick to refuse.
const maxKeys = 200

type reader struct {
	parser unstable.Parser
	// line is the number of the line that holds offset.
	offset, line int
}

// parseDocument returns the root table of a TOML file with \n line ends.
func parseDocument(text []byte) (*value, error) {
	r := reader{line: 1}
	r.parser.Reset(text)
	root := &value{kind: unstable.Table}
	current := root
	for r.parser.NextExpression() {
		var err error
		if node := r.parser.Expression(); node.Kind == unstable.KeyValue {
			err = r.assign(current, node)
		} else {
			current, err = r.header(root, node)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := r.parser.Error(); err != nil {
		return nil, r.syntaxError(err)
	}
	return root, nil
}

func (r *reader) lineAt(offset int) int {
	if offset > r.offset {
		r.line += bytes.Count(r.parser.Data()[r.offset:offset], []byte("\n"))
		r.offset = offset
	}
	return r.line
}

// locate follows a dotted key from table. It returns the entry that the key
// names, which has no kind when it is new.
func (r *reader) locate(table *value, node *unstable.Node) (entry *value, err error) {
	for keys := node.Key(); keys.Next(); {
		line := r.lineAt(int(keys.Node().Raw.Offset))
		if entry != nil {
			if entry.kind == unstable.Invalid {
				entry.kind = unstable.Table
			}
			if entry.kind != unstable.Table {
				return nil, errorAt(line, "%s, on line %d, has no keys below it", quoted(entry.key), entry.line)
			}
			table = entry
		}
		if entry, err = table.entry(string(keys.Node().Data), line); err != nil {
			return nil, err
		}
	}
	return entry, nil
}

func (v *value) entry(key string, line int) (*value, error) {
	for _, item := range v.items {
		if item.key == key {
			return item, nil
		}
		if strings.EqualFold(item.key, key) {
			return nil, errorAt(line, "duplicate key %s: line %d already sets %s; keep one, in lower case", quoted(key), item.line, quoted(item.key))
		}
	}
	if len(v.items) == maxKeys {
		return nil, errorAt(line, "too many keys; this is not a gsh configuration")
	}
	added := &value{key: key, line: line}
	v.items = append(v.items, added)
	return added, nil
}

func (r *reader) header(root *value, node *unstable.Node) (*value, error) {
	entry, err := r.locate(root, node)
	if err != nil {
		return nil, err
	}
	if node.Kind == unstable.Table {
		if entry.declared || entry.kind != unstable.Invalid && entry.kind != unstable.Table {
			fix := "merge the two"
			if entry.key == "rule" || entry.key == "hook" {
				fix = "start each with [[" + entry.key + "]]"
			}
			return nil, errorAt(r.line, "duplicate table %s: line %d already has it; %s", quoted(entry.key), entry.line, fix)
		}
		entry.kind, entry.declared = unstable.Table, true
		return entry, nil
	}
	// A [[rule]] may follow any way of writing rules, so that one can always be appended.
	switch entry.kind {
	case unstable.Invalid, unstable.Array:
	case unstable.Table:
		entry.items = []*value{{kind: unstable.Table, line: entry.line, items: entry.items}}
	default:
		return nil, errorAt(r.line, "duplicate key %s: line %d already sets it; keep one", quoted(entry.key), entry.line)
	}
	table := &value{kind: unstable.Table, line: r.line}
	entry.kind, entry.items = unstable.Array, append(entry.items, table)
	return table, nil
}

func (r *reader) assign(table *value, node *unstable.Node) error {
	entry, err := r.locate(table, node)
	if err != nil {
		return err
	}
	if entry.kind != unstable.Invalid {
		return errorAt(r.line, "duplicate key %s: line %d already sets it; keep one", quoted(entry.key), entry.line)
	}
	return r.fill(entry, node.Value())
}

func (r *reader) fill(v *value, node *unstable.Node) error {
	v.kind, v.text = node.Kind, string(node.Data)
	if node.Kind == unstable.InlineTable {
		v.kind, v.declared = unstable.Table, true
	}
	for children := node.Children(); children.Next(); {
		var err error
		if child := children.Node(); node.Kind == unstable.InlineTable {
			err = r.assign(v, child)
		} else {
			item := &value{line: r.lineAt(int(child.Raw.Offset))}
			v.items = append(v.items, item)
			err = r.fill(item, child)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) syntaxError(err error) error {
	text := r.parser.Data()
	offset := len(text)
	if fault, ok := errors.AsType[*unstable.ParserError](err); ok && fault.Highlight != nil {
		offset = min(max(cap(text)-cap(fault.Highlight), 0), len(text))
	}
	start := bytes.LastIndexByte(text[:offset], '\n') + 1
	line, _, _ := strings.Cut(string(text[start:]), "\n")
	return errorAt(1+bytes.Count(text[:offset], []byte("\n")), "not valid TOML: %v%s", err, syntaxHint(line))
}

// syntaxHint names the likely mistake on a line. It never quotes the line,
// because a project's file may be a link to a secret.
func syntaxHint(line string) string {
	_, right, assigns := strings.Cut(line, "=")
	right = strings.TrimLeft(right, " \t[")
	switch line = strings.TrimLeft(line, " \t"); {
	case !utf8.ValidString(line), strings.Contains(line, "\x00"):
		return "; save the file as UTF-8"
	case strings.ContainsAny(line, "“”‘’"):
		return `; replace the curly quotes with "`
	case strings.ContainsAny(line, "\u00a0\u200b\u3000\ufeff"):
		return "; the line holds an invisible or no-break space, so retype it"
	case strings.HasPrefix(line, "//"), strings.HasPrefix(line, ";"):
		return "; comments start with #"
	case strings.HasPrefix(line, "{"):
		return "; this looks like JSON, which `gsh policy import` converts"
	case !assigns && strings.Contains(line, ":"):
		return "; write key = value"
	case strings.Contains(right, `\`):
		return "; put text with backslashes in single quotes"
	case slices.Contains([]string{"yes", "no", "on", "off", "True", "False", "TRUE", "FALSE"}, strings.TrimSpace(right)):
		return "; write true or false in lower case, and put other words in quotes"
	case right != "" && !strings.ContainsAny(right, `"'`):
		return `; put text in quotes, as in timeout = "30s"`
	}
	return ""
}
