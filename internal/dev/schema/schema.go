// Package schema holds gsh's JSON to the tables of docs/programs.md.
package schema

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// Check fails unless the table under a heading lists just the fields of T, each with its type.
func Check[T any](t *testing.T, heading string) {
	t.Helper()
	documented, actual := tableUnder(t, heading), map[string]string{}
	addFields(actual, "", reflect.TypeFor[T](), documented)
	for _, name := range slices.Sorted(maps.Keys(actual)) {
		if got, _, _ := strings.Cut(documented[name], " "); got != actual[name] {
			t.Errorf("%s: `%s` is a %s, and the page says %q", heading, name, actual[name], documented[name])
		}
	}
	for name := range documented {
		if actual[name] == "" {
			t.Errorf("%s: the page lists `%s`, which is not printed", heading, name)
		}
	}
}

// tableUnder maps each field to the text of its type's cell.
func tableUnder(t *testing.T, heading string) map[string]string {
	t.Helper()
	root := "."
	for range 4 {
		if _, err := os.Stat(filepath.Join(root, "go.mod")); err != nil {
			root = filepath.Join(root, "..")
		}
	}
	page, err := os.ReadFile(filepath.Join(root, "docs", "programs.md"))
	_, section, found := strings.Cut(string(page), "# "+heading+"\n")
	if !found {
		t.Fatalf("docs/programs.md has no heading %s: %v", heading, err)
	}
	section, _, _ = strings.Cut(section, "\n#")
	fields := map[string]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| (`[^|]+) \\| ([^|]+) \\|").FindAllStringSubmatch(section, -1) {
		for name := range strings.SplitSeq(row[1], ", ") {
			fields[strings.Trim(name, "`")] = row[2]
		}
	}
	return fields
}

// addFields goes into nested objects, except where the page links to a table of their own.
func addFields(fields map[string]string, prefix string, object reflect.Type, documented map[string]string) {
	for _, field := range reflect.VisibleFields(object) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		name, inner := prefix+name, field.Type
		fields[name] = typeName(inner)
		for inner.Kind() == reflect.Slice || inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if typeName(inner) == "object" && inner.Kind() == reflect.Struct && !strings.Contains(documented[name], "](") {
			addFields(fields, name+".", inner, documented)
		}
	}
}

func typeName(of reflect.Type) string {
	switch kind := of.Kind(); {
	case of == reflect.TypeFor[time.Time]():
		return "time"
	case kind == reflect.Pointer:
		return typeName(of.Elem())
	case kind == reflect.String:
		return "string"
	case kind == reflect.Bool:
		return "boolean"
	case kind == reflect.Slice:
		return "list"
	case kind == reflect.Struct || kind == reflect.Map:
		return "object"
	case kind == reflect.Interface:
		return "any"
	}
	return "number"
}
