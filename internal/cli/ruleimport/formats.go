package ruleimport

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"gsh/internal/config"
	"gsh/policy"
)

func (im *importer) claude(prefix string, permissions object) {
	// Strictest first, as Claude Code evaluates them.
	for _, action := range []policy.Verdict{policy.Deny, policy.Ask, policy.Allow} {
		if raw := permissions[action.String()]; raw != nil {
			for _, entry := range im.texts(prefix+action.String(), raw) {
				im.claudeRule(action, entry)
			}
		}
	}
	for _, key := range permissions.keys() {
		switch key {
		case "allow", "ask", "deny":
		case "additionalDirectories":
			for _, path := range im.texts(prefix+key, permissions[key]) {
				im.mount(prefix+key, path)
			}
		case "defaultMode":
			im.drop(prefix+key, "choose one of gsh's own modes: auto, ask, ask-all or read-only")
		default:
			im.drop(prefix+key, noSetting)
		}
	}
}

func (im *importer) claudeRule(action policy.Verdict, entry string) {
	source := action.String() + " " + entry
	tool, pattern, opened := strings.Cut(entry, "(")
	pattern, closed := strings.CutSuffix(pattern, ")")
	tool, pattern = strings.TrimSpace(tool), strings.TrimSpace(pattern)
	everything := pattern == "" || pattern == "*" || pattern == ":*"
	switch {
	case opened != closed:
		im.drop(source, "its bracket is not closed")
	case tool == "Read" && action == policy.Deny:
		im.drop(source, "not a Bash rule; to hide a path from commands, list it in sandbox.hide")
	case tool == "WebFetch" && action == policy.Allow:
		im.drop(source, "not a Bash rule; to let commands reach a host, list it in network.allow")
	case tool != "Bash":
		im.drop(source, "not a Bash rule")
	case everything && action == policy.Ask:
		im.mode = policy.AskAll
	case everything && action == policy.Allow:
		im.drop(source, allowsAll)
	case everything:
		im.drop(source, `no rule denies every command; mode = "ask-all" or "read-only" comes closest`)
	default:
		im.command(source, "Claude Code", action, pattern)
	}
}

const allowsAll = `no rule allows every command; the default mode, "auto", already runs whatever the sandbox contains`

func (im *importer) patchPalShell(key string, raw json.RawMessage) {
	switch all, isBoolean := boolean(raw); {
	case all && im.mode == "":
		im.mode = policy.Auto
		im.change(key+" true", `mode "auto" runs whatever the sandbox contains, but the built-in rules still apply`)
	case isBoolean:
		im.drop(key+" "+string(raw), `to be asked about every command, set mode = "ask-all"`)
	default:
		for _, command := range im.texts(key, raw) {
			im.command(key+" "+command, "PatchPal", policy.Allow, command+" *")
		}
	}
}

func (im *importer) patchPalFiles(key string, raw json.RawMessage) {
	switch all, isBoolean := boolean(raw); {
	case all:
		im.change(key+" true", "needs no setting, since the workspace is writable; paths outside it are not, until sandbox.allowed_mounts lists them")
	case isBoolean:
		im.drop(key+" false", `to be asked before files change, set mode = "ask"`)
	default:
		for _, path := range im.texts(key, raw) {
			im.mount(key, path)
		}
		im.change(key, `the rest of the workspace is writable too, unless you set filesystem_mode = "allow-list"`)
	}
}

var limeKeys = [...]struct{ lime, own string }{
	{"networkIsolation", "network_isolation"}, {"filesystemMode", "filesystem_mode"},
	{"allowedMounts", "allowed_mounts"}, {"namespaceRestrictions", "namespace_restrictions"},
}

func isLimeKey(key string) bool { return ownKey(key) != "" }

func ownKey(key string) string {
	for _, known := range limeKeys {
		if strings.EqualFold(key, known.lime) || key == known.own {
			return known.own
		}
	}
	return ""
}

func (im *importer) lime(prefix string, block object) {
	for _, key := range block.keys() {
		own, raw := ownKey(key), block[key]
		if key == "enabled" {
			own = key
		}
		value, isBoolean := boolean(raw)
		line, text := own+" = "+strconv.FormatBool(value), string(raw)
		if !isBoolean {
			_ = json.Unmarshal(raw, &text) // anything but a string is reported as it is written
			line = own + " = " + config.Quote(text)
		}
		switch {
		case own == "":
			im.drop(prefix+key, noSetting)
		case string(raw) == "null":
		case own == "allowed_mounts":
			for _, path := range im.texts(prefix+key, raw) {
				im.mount(prefix+key, path)
			}
		case slices.ContainsFunc(im.sandbox, func(set string) bool { return strings.HasPrefix(set, own+" ") }):
			im.drop(prefix+key, "it is also set under another spelling")
		default:
			if why := im.check("sandbox." + line); why != "" {
				im.drop(prefix+key, why)
			} else {
				im.sandbox = append(im.sandbox, line)
			}
		}
	}
}
