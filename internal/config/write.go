package config

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"time"
	"unicode"

	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
	"gsh/internal/workspace"
	"gsh/policy"
)

// FormatRule returns a rule as a [[rule]] table. Paths below home start with ~.
func FormatRule(rule policy.Rule, home string) string {
	var out strings.Builder
	out.WriteString("[[rule]]\n")
	set := func(key string, values ...string) {
		if len(values) == 1 && values[0] != "" {
			fmt.Fprintf(&out, "%s = %s\n", key, Quote(values[0]))
		} else if len(values) > 1 {
			fmt.Fprintf(&out, "%s = %s\n", key, QuoteList(values))
		}
	}
	paths := func(paths []string) (written []string) {
		for _, path := range paths {
			if fsys.Within(path, home) && home != "/" {
				path = "~" + path[len(home):]
			}
			written = append(written, strings.ReplaceAll(path, "$", "$$"))
		}
		return written
	}
	set("id", rule.ID)
	set("command", rule.Command...)
	set("flags", rule.Flags...)
	set("unless", rule.Unless...)
	set("action", rule.Action.String())
	set("reason", rule.Reason)
	set("instead", rule.Instead)
	if rule.Grant.Timeout > 0 {
		set("timeout", FormatDuration(rule.Grant.Timeout))
	}
	set("dirs", paths(rule.Grant.Dirs)...)
	set("read", paths(rule.Grant.Read)...)
	set("write", paths(rule.Grant.Write)...)
	set("network", rule.Grant.Network...)
	set("env", rule.Grant.Env...)
	set("logins", rule.Grant.Logins...)
	if rule.Grant.NoSandbox {
		out.WriteString("sandbox = false\n")
	}
	set("match", rule.Match...)
	set("no_match", rule.NoMatch...)
	return out.String()
}

// FormatDuration writes 1h rather than 1h0m0s.
func FormatDuration(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

// Quote returns text as a TOML string in which nothing is invisible.
func Quote(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case unicode.IsPrint(r):
			out.WriteRune(r)
		case r <= 0xffff:
			fmt.Fprintf(&out, `\u%04X`, r)
		default:
			fmt.Fprintf(&out, `\U%08X`, r)
		}
	}
	return `"` + out.String() + `"`
}

// QuoteList returns texts as a TOML array, an element to a line when it is long.
func QuoteList(texts []string) string {
	elements := make([]string, len(texts))
	for i, text := range texts {
		elements[i] = Quote(text)
	}
	if line := strings.Join(elements, ", "); len(line) <= 80 {
		return "[" + line + "]"
	}
	return "[\n  " + strings.Join(elements, ",\n  ") + ",\n]"
}

// ParseRules reads [[rule]] tables as the user's file would have them read in
// the workspace at root.
func ParseRules(user workspace.User, root, origin string, text []byte) ([]policy.Rule, error) {
	l := loader{user: user, workspace: workspace.Workspace{Root: root}}
	err := l.apply(origin, User, text)
	return l.config.Policy.Rules, err
}

// CheckWritable reports why a rule, once written, would not read back as itself.
// A path that ends in "/*" or in a space, say, would then grant more than was shown.
func CheckWritable(rule policy.Rule, user workspace.User) error {
	read, err := ParseRules(user, "", "rule", []byte(FormatRule(rule, user.Home)))
	if fault, ok := errors.AsType[*Error](err); ok {
		return errors.New(safetext.Line(fault.Message))
	}
	if len(read) != 1 || !reflect.DeepEqual(meaning(read[0]), meaning(rule)) {
		return errors.New("a rule cannot spell it exactly")
	}
	return nil
}

// meaning keeps what decides which commands a rule matches, and what they get.
func meaning(rule policy.Rule) policy.Rule {
	rule.ID, rule.Origin, rule.Reason, rule.Instead, rule.Match, rule.NoMatch = "", "", "", "", nil, nil
	for _, list := range []*[]string{&rule.Command, &rule.Flags, &rule.Unless, &rule.Grant.Dirs, &rule.Grant.Read, &rule.Grant.Write, &rule.Grant.Network, &rule.Grant.Env, &rule.Grant.Logins} {
		if len(*list) == 0 {
			*list = nil
		}
	}
	return rule
}

// Append adds tables to the end of a configuration file and leaves the rest,
// comments included, as it is. The caller keeps other writers away.
func Append(path, tables string) error {
	return edit(path, func(content []byte, newline string) ([]byte, error) {
		if len(content) > 0 {
			if !bytes.HasSuffix(content, []byte(newline)) {
				content = append(content, newline...)
			}
			content = append(content, newline...)
		}
		return append(content, strings.ReplaceAll(tables, "\n", newline)...), nil
	})
}

// ErrEdited is returned by Remove when the text is no longer as it was appended.
var ErrEdited = errors.New("it has been edited since")

// Remove takes out what Append added.
func Remove(path, tables string) error {
	return edit(path, func(content []byte, newline string) ([]byte, error) {
		before, after, found := bytes.Cut(content, []byte(strings.ReplaceAll(tables, "\n", newline)))
		if !found || continuesTable(after) {
			return nil, ErrEdited
		}
		if bytes.HasSuffix(before, []byte(newline+newline)) {
			before = before[:len(before)-len(newline)]
		} else if len(before) == 0 {
			after = bytes.TrimPrefix(after, []byte(newline))
		}
		return append(before, after...), nil
	})
}

// continuesTable reports whether text starts with keys, which would fall to the
// table above if their own were removed.
func continuesTable(text []byte) bool {
	for line := range bytes.Lines(text) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			return line[0] != '['
		}
	}
	return false
}

func edit(path string, change func(content []byte, newline string) ([]byte, error)) error {
	// The file may be a link into a dotfiles repository, and must stay one.
	path = fsys.RealPath(path)
	if info, err := os.Lstat(path); err == nil && (!info.Mode().IsRegular() || info.Mode()&0o200 == 0) {
		return fmt.Errorf("%s is not a writable file", path)
	}
	content, _, err := readFile(path)
	if err != nil {
		return err
	}
	content, newline := fsys.DecodeText(content), "\n"
	if bytes.Contains(content, []byte("\r\n")) {
		newline = "\r\n"
	}
	if content, err = change(content, newline); err != nil {
		return err
	}
	return fsys.Replace(path, content)
}
