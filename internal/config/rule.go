package config

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"

	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/lists"
	"gsh/policy"
)

var ruleKeys = []string{
	"id", "command", "flags", "unless", "action", "reason", "instead", "match", "no_match",
	"timeout", "dirs", "read", "write", "network", "env", "logins", "sandbox",
}

func (l *layer) addRule(table *value) error {
	rule, err := l.readRule(table)
	if err != nil {
		return err
	}
	if rule.Action == policy.Allow || grants(rule) {
		lock := l.config.LockAgainst(rule.Grant)
		if lock == "" && l.config.Locks("rule") {
			lock = "rule"
		}
		if lock != "" || l.Owner == UntrustedProject {
			key := "rule " + quoted(rule.ID)
			if lock != "" {
				key += " because of " + lock
			}
			l.Ignored = append(l.Ignored, Ignored{Line: table.line, Key: key, Locked: lock != ""})
			if rule.Action == policy.Allow {
				return nil
			}
			rule.Grant = policy.Grant{}
		}
	}
	l.config.Policy.Rules = append(l.config.Policy.Rules, rule)
	return nil
}

func grants(rule policy.Rule) bool { return rule.Grant.Widens() || rule.Grant.Timeout > 0 }

func (l *layer) readRule(table *value) (policy.Rule, error) {
	rule := policy.Rule{Origin: l.Path}
	hasAction, hasGrant, hasCommand := false, false, false
	for _, v := range table.items {
		var err error
		switch v.key {
		case "id":
			rule.ID, err = name(v)
		case "command":
			hasCommand = true
			rule.Command, err = listOf(name)(v)
		case "flags":
			rule.Flags, err = listOf(flag)(v)
		case "unless":
			rule.Unless, err = listOf(flag)(v)
		case "action":
			hasAction = true
			rule.Action, err = action(v)
		case "reason":
			rule.Reason, err = text(v)
		case "instead":
			rule.Instead, err = text(v)
		case "match":
			rule.Match, err = listOf(name)(v)
		case "no_match":
			rule.NoMatch, err = listOf(name)(v)
		default:
			hasGrant = true
			err = l.readGrant(v, &rule.Grant)
		}
		if err != nil {
			return rule, err
		}
	}
	if !hasAction && hasGrant {
		rule.Action, hasAction = policy.Allow, true
	}
	switch {
	case !hasAction:
		return rule, errorAt(table.line, `this rule has no action; add action = "allow", "ask" or "deny"`)
	case len(rule.Command) == 0 && (hasCommand || !hasGrant || rule.Action != policy.Allow || len(rule.Flags)+len(rule.Unless) > 0):
		return rule, errorAt(table.line, `this rule names no command; add one, as in command = "npm install"`)
	case len(rule.Command) == 0 && rule.Grant.NoSandbox:
		return rule, errorAt(table.line, "this rule takes every command out of the sandbox; name a command, or set enabled = false under [sandbox]")
	case rule.Action == policy.Deny && grants(rule):
		return rule, errorAt(table.line, `a rule that denies cannot also grant; use action = "allow" or "ask", or remove the grant`)
	}
	if rule.ID == "" {
		rule.ID = fmt.Sprintf("%s:%d", filepath.Base(l.Path), table.line)
	}
	return rule, nil
}

func (l *layer) readGrant(v *value, grant *policy.Grant) (err error) {
	switch v.key {
	case "timeout":
		grant.Timeout, err = positiveDuration(v)
	case "dirs":
		grant.Dirs, err = l.grantedPaths(v)
	case "read":
		grant.Read, err = l.grantedPaths(v)
	case "write":
		grant.Write, err = l.grantedPaths(v)
	case "network":
		grant.Network, err = listOf(host)(v)
	case "env":
		grant.Env, err = listOf(variable)(v)
	case "logins":
		grant.Logins, err = listOf(oneOf(sensitive.Logins...))(v)
	case "sandbox":
		grant.NoSandbox, err = negated(v)
	default:
		err = unknownKey(v, "rule", l.allKeys())
	}
	return err
}

func action(v *value) (policy.Verdict, error) {
	switch word, err := oneOf("allow", "ask", "deny")(v); word {
	case "allow":
		return policy.Allow, nil
	case "ask":
		return policy.Ask, nil
	default:
		return policy.Deny, err
	}
}

const defaultHookTimeout = 5 * time.Second

func (l *layer) addHook(table *value) error {
	hook := Hook{Timeout: defaultHookTimeout, Dir: filepath.Dir(l.Path)}
	for _, v := range table.items {
		var err error
		switch v.key {
		case "command":
			hook.Command, err = l.hookCommand(v, hook.Dir)
		case "timeout":
			hook.Timeout, err = positiveDuration(v)
		default:
			err = unknownKey(v, "hook", l.allKeys())
		}
		if err != nil {
			return err
		}
	}
	if len(hook.Command) == 0 || hook.Command[0] == "" {
		return errorAt(table.line, `this hook names no program; add one, as in command = ["python3", "check.py"]`)
	}
	if locked := l.config.Locks("hook"); locked || l.Owner == UntrustedProject {
		l.Ignored = append(l.Ignored, Ignored{Line: table.line, Key: "hook", Locked: locked})
		return nil
	}
	l.config.Hooks = append(l.config.Hooks, hook)
	l.protectScripts(hook)
	return nil
}

// setNotify counts any program as loosening, since it runs outside the sandbox.
func (l *layer) setNotify(v *value, mayLoosen bool) (stored bool, err error) {
	notify := Hook{Dir: filepath.Dir(l.Path)}
	if notify.Command, err = l.hookCommand(v, notify.Dir); err != nil || !mayLoosen {
		return false, err
	}
	l.config.Notify = notify
	l.protectScripts(notify)
	return true, nil
}

func (l *layer) hookCommand(v *value, dir string) ([]string, error) {
	words, err := listOf(text)(v)
	if err != nil || len(words) == 0 {
		return nil, err
	}
	if v.kind == unstable.String && !isFile(dir, fsys.ExpandHome(words[0], l.user.Home)) {
		if strings.ContainsAny(words[0], `'"|&;<>$`+"`") {
			return nil, errorAt(v.line, `a command here is not run by a shell; write it as a list, as in ["sh", "-c", "..."]`)
		}
		words = strings.Fields(words[0])
	}
	for i, word := range words {
		words[i] = fsys.ExpandHome(word, l.user.Home)
	}
	if len(words) > 0 && !filepath.IsAbs(words[0]) && strings.ContainsRune(words[0], '/') {
		words[0] = filepath.Join(dir, words[0])
	}
	return words, nil
}

// protectScripts counts a hook's files as configuration where commands could
// otherwise edit them, since a hook runs outside the sandbox.
func (l *layer) protectScripts(hook Hook) {
	for _, word := range hook.Command {
		if !isFile(hook.Dir, word) {
			continue
		}
		path := fsys.RealPath(fsys.From(hook.Dir, word))
		if l.workspace.Contains(path) || fsys.WithinAny(path, l.user.Temp) {
			l.config.Files = lists.Union(l.config.Files, []string{path})
		}
	}
}

func isFile(dir, path string) bool {
	return fsys.IsRegular(fsys.From(dir, path))
}
