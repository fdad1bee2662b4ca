// Package jsonedit changes single values in a JSON settings file, and keeps its
// comments, its order and its layout.
package jsonedit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"gsh/internal/sys/fsys"
)

// maxBrackets keeps the recursive parser from overflowing the stack.
const maxBrackets = 100_000

// Document is a parsed file. A path names a value in it by members' names and,
// in a list, by decimal indexes.
type Document struct {
	root hujson.Value
	// indent is one level of the file's indentation.
	indent, newline string
}

// Parse reads a JSON object, with or without comments. Empty text counts as {}.
func Parse(text []byte) (*Document, error) {
	text = bytes.Clone(fsys.DecodeText(text))
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	if bytes.Count(text, []byte("{"))+bytes.Count(text, []byte("[")) > maxBrackets {
		return nil, fmt.Errorf("it holds more than %d objects and lists", maxBrackets)
	}
	d := &Document{indent: "  ", newline: "\n"}
	if bytes.Contains(text, []byte("\r\n")) {
		d.newline = "\r\n"
	}
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, d.newline...) // the parser wants a last comment ended
	}
	var err error
	if d.root, err = hujson.Parse(text); err != nil {
		return nil, errors.New("it is not valid JSON: " + strings.TrimPrefix(err.Error(), "hujson: "))
	}
	object, ok := d.root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it does not hold a JSON object")
	}
	if len(object.Members) > 0 {
		if _, indent, _ := cutLastLine(object.Members[0].Name.BeforeExtra); indent != "" {
			d.indent = indent
		}
	}
	return d, nil
}

// Bytes returns the file's text, in UTF-8.
func (d *Document) Bytes() []byte { return d.root.Pack() }

// Standard reports whether the file has no comments and no trailing commas.
func (d *Document) Standard() bool { return d.root.IsStandard() }

// Get decodes the value at path into target, and reports whether it could.
func (d *Document) Get(target any, path ...string) bool {
	found := d.find(path)
	if found == nil {
		return false
	}
	plain := found.Clone()
	plain.Minimize()
	return json.Unmarshal(plain.Pack(), target) == nil
}

// Len returns the number of values in the object or list at path.
func (d *Document) Len(path ...string) int {
	if found := d.find(path); found != nil {
		return len(entriesOf(found))
	}
	return 0
}

// Has reports whether there is a value at path.
func (d *Document) Has(path ...string) bool { return d.find(path) != nil }

// Set puts value at path, creating the objects that lead to it. An index one
// past a list's end appends.
func (d *Document) Set(value any, path ...string) error {
	depth := len(path)
	for d.find(path[:depth]) == nil {
		depth--
	}
	at := d.find(path[:depth])
	literal, _ := at.Value.(hujson.Literal)
	replace := depth == len(path) || literal.Kind() == 'n'
	if !replace {
		depth++
	}
	for _, name := range slices.Backward(path[depth:]) {
		value = map[string]any{name: value}
	}
	fresh, err := d.encode(value, depth)
	if err != nil {
		return err
	}
	if replace {
		at.Value = fresh
		return nil
	}
	switch parent := at.Value.(type) {
	case *hujson.Object:
		parent.Members = append(parent.Members, hujson.ObjectMember{
			Name:  hujson.Value{Value: hujson.String(path[depth-1])},
			Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: fresh},
		})
		d.layOutLast(entriesOf(at), &parent.AfterExtra, depth)
		return nil
	case *hujson.Array:
		if path[depth-1] == strconv.Itoa(len(parent.Elements)) {
			parent.Elements = append(parent.Elements, hujson.Value{Value: fresh})
			d.layOutLast(entriesOf(at), &parent.AfterExtra, depth)
			return nil
		}
	}
	return fmt.Errorf("%q is not an object", strings.Join(path[:depth-1], "."))
}

// Append adds value to the list at path, which need not exist yet.
func (d *Document) Append(value any, path ...string) error {
	var list []json.RawMessage
	if d.Has(path...) && !d.Get(&list, path...) {
		return fmt.Errorf("%q is not a list", strings.Join(path, "."))
	}
	if list == nil {
		return d.Set([]any{value}, path...)
	}
	return d.Set(value, append(slices.Clip(path), strconv.Itoa(len(list)))...)
}

// Delete takes out the value at path, if there is one, but no comment around it.
func (d *Document) Delete(path ...string) {
	parent := d.find(path[:len(path)-1])
	if parent == nil {
		return
	}
	at := indexOf(parent, path[len(path)-1])
	if at < 0 {
		return
	}
	entries := entriesOf(parent)
	comments := bytes.TrimRight(*entries[at].before, " \t\r\n")
	if at == len(entries)-1 && at > 0 && len(bytes.TrimSpace(entries[at-1].value.AfterExtra)) == 0 {
		entries[at-1].value.AfterExtra = entries[at].value.AfterExtra // a trailing comma, unless nil
	}
	var next *hujson.Extra
	switch container := parent.Value.(type) {
	case *hujson.Object:
		container.Members, next = slices.Delete(container.Members, at, at+1), &container.AfterExtra
	case *hujson.Array:
		container.Elements, next = slices.Delete(container.Elements, at, at+1), &container.AfterExtra
	}
	if entries = entriesOf(parent); at < len(entries) {
		next = entries[at].before
	}
	switch {
	case len(comments) > 0 && !bytes.Contains(*next, []byte("\n")):
		*next = slices.Concat(comments, []byte(d.newline), *next)
	case len(comments) > 0:
		*next = slices.Concat(comments, *next)
	case len(entries) == 0 && len(bytes.TrimSpace(*next)) == 0:
		*next = nil
	}
}

// entry is a member of an object, or an element of a list.
type entry struct {
	before *hujson.Extra
	value  *hujson.Value
}

func entriesOf(v *hujson.Value) (entries []entry) {
	switch container := v.Value.(type) {
	case *hujson.Object:
		for i := range container.Members {
			entries = append(entries, entry{&container.Members[i].Name.BeforeExtra, &container.Members[i].Value})
		}
	case *hujson.Array:
		for i := range container.Elements {
			entries = append(entries, entry{&container.Elements[i].BeforeExtra, &container.Elements[i]})
		}
	}
	return entries
}

// indexOf takes the last of two members with one name, as JavaScript does.
func indexOf(v *hujson.Value, name string) int {
	switch container := v.Value.(type) {
	case *hujson.Object:
		for i, member := range slices.Backward(container.Members) {
			if member.Name.Value.(hujson.Literal).String() == name {
				return i
			}
		}
	case *hujson.Array:
		if i, err := strconv.Atoi(name); err == nil && i < len(container.Elements) {
			return i
		}
	}
	return -1
}

func (d *Document) find(path []string) *hujson.Value {
	v := &d.root
	for _, name := range path {
		at := indexOf(v, name)
		if at < 0 {
			return nil
		}
		v = entriesOf(v)[at].value
	}
	return v
}

func (d *Document) encode(value any, depth int) (hujson.ValueTrimmed, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(strings.Repeat(d.indent, depth), d.indent)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	parsed, err := hujson.Parse(bytes.ReplaceAll(text.Bytes(), []byte("\n"), []byte(d.newline)))
	return parsed.Value, err
}

// layOutLast gives a new last entry a line of its own, after the comments that
// stood before the closing bracket.
func (d *Document) layOutLast(entries []entry, closing *hujson.Extra, depth int) {
	last := entries[len(entries)-1]
	comments, indent, broken := cutLastLine(*closing)
	if !broken {
		comments, indent = string(bytes.TrimRight(*closing, " \t")), strings.Repeat(d.indent, depth-1)
	}
	*last.before, *closing = hujson.Extra(comments+d.newline+indent+d.indent), hujson.Extra(d.newline+indent)
	if len(entries) > 1 && entries[len(entries)-2].value.AfterExtra != nil {
		last.value.AfterExtra = hujson.Extra{} // keep the file's trailing comma
	}
}

// cutLastLine splits off a last line that holds nothing but indentation.
func cutLastLine(extra hujson.Extra) (before, indent string, ok bool) {
	text := string(extra)
	trimmed := strings.TrimRight(text, " \t")
	if before, ok = strings.CutSuffix(trimmed, "\n"); !ok {
		return text, "", false
	}
	return strings.TrimSuffix(before, "\r"), text[len(trimmed):], true
}
