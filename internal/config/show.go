package config

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// Setting is the value in force for one key.
type Setting struct {
	Key string
	// Text is the value as TOML, and Value is it as JSON should show it.
	Text  string
	Value any
	// From is the last file that set it, or "" for the default.
	From string
}

// Settings returns every key outside the lists of tables, in the manual's order.
func (c *Config) Settings() []Setting {
	l := layer{loader: &loader{config: *c}}
	var settings []Setting
	for _, known := range l.settings() {
		if known.key == "files.extra_critical" { // files.critical has them by now
			continue
		}
		shown := Setting{Key: known.key, Value: plain(reflect.ValueOf(known.field).Elem()), From: c.setBy[known.key]}
		if known.key == "builtin_rules" {
			shown.Value = !c.Policy.NoBuiltins
		} else if known.key == "audit.syslog" && c.Audit.Syslog == "" {
			shown.Value = false
		}
		shown.Text = formatValue(shown.Value)
		if bytes, isSize := shown.Value.(int64); isSize {
			shown.Text = formatSize(bytes)
		}
		settings = append(settings, shown)
	}
	return settings
}

// plain turns a field into a string, a number, a boolean or a list of them.
func plain(field reflect.Value) any {
	switch {
	case field.Type() == reflect.TypeFor[time.Duration]():
		return FormatDuration(time.Duration(field.Int()))
	case field.Kind() == reflect.String:
		return field.String()
	case field.Kind() != reflect.Slice:
		return field.Interface()
	}
	list := make([]any, field.Len())
	for i := range list {
		list[i] = plain(field.Index(i))
	}
	return list
}

func formatValue(value any) string {
	switch value := value.(type) {
	case string:
		return Quote(value)
	case []any:
		elements := make([]string, len(value))
		for i, element := range value {
			elements[i] = formatValue(element)
		}
		return "[" + strings.Join(elements, ", ") + "]"
	}
	return fmt.Sprint(value)
}

func formatSize(bytes int64) string {
	for i, unit := range [...]string{"GB", "MB", "KB"} {
		if size := int64(1) << (30 - 10*i); bytes > 0 && bytes%size == 0 {
			return Quote(strconv.FormatInt(bytes/size, 10) + unit)
		}
	}
	return strconv.FormatInt(bytes, 10)
}
