package config

import (
	"math"
	"slices"
	"strings"
	"time"

	"gsh/internal/sys/lists"
	"gsh/policy"
)

// setting ties a key to its field. apply validates v and stores it, unless
// that would loosen the guard and mayLoosen is false.
type setting struct {
	key string
	// field points at the value, for showing it.
	field any
	apply func(v *value, mayLoosen bool) (stored bool, err error)
}

// settings lists every key outside [[rule]] and [[hook]], with the direction in
// which it gets stricter.
func (l *layer) settings() []setting {
	c := &l.config
	count, ports := between(0, math.MaxInt32), listOf(between[uint16](1, math.MaxUint16))
	return []setting{
		scalar("mode", &c.Policy.Mode, oneOf(policy.Auto, policy.AskMode, policy.AskAll, policy.ReadOnly), stricterMode),
		scalar("timeout", &c.Timeout, duration, lower[time.Duration]),
		scalar("max_timeout", &c.MaxTimeout, positiveDuration, lower[time.Duration]),
		scalar("max_calls", &c.MaxCalls, count, lower[int]),
		scalar("human_login", &c.HumanLogin, boolean, switchedOff),
		scalar("builtin_rules", &c.Policy.NoBuiltins, negated, switchedOff),
		loosening("disabled_rules", &c.Policy.Disabled, listOf(builtinID)),

		scalar("files.max_print_size", &c.Policy.MaxPrintSize, size(1, true), lower[int64]),
		scalar("files.refuse_binary", &c.Policy.RefuseBinary, boolean, switchedOn),
		scalar("files.warn_uncommitted", &c.Policy.WarnUncommitted, boolean, switchedOn),
		replacing("files.critical", &c.Policy.Critical, listOf(name)),
		tightening("files.extra_critical", &l.extraCritical, listOf(name)),

		scalar("sandbox.enabled", &c.Sandbox.Enabled, boolean, switchedOn),
		scalar("sandbox.backend", &c.Sandbox.Backend, oneOf(AutoBackend, Namespaces, Landlock, Seatbelt), nil),
		scalar("sandbox.namespace_restrictions", &c.Sandbox.NamespaceRestrictions, boolean, switchedOn),
		scalar("sandbox.network_isolation", &c.Sandbox.NetworkIsolation, boolean, switchedOn),
		scalar("sandbox.filesystem_mode", &c.Sandbox.FilesystemMode, oneOf(WorkspaceOnly, AllowList, FilesystemOff), fewerWritable),
		loosening("sandbox.allowed_mounts", &c.Sandbox.AllowedMounts, l.grantedPaths),
		scalar("sandbox.gate", &c.Sandbox.Gate, boolean, switchedOn),
		tightening("sandbox.hide", &c.Sandbox.Hide, listOf(l.hiddenPath)),
		loosening("sandbox.read", &c.Sandbox.Read, l.grantedPaths),
		loosening("sandbox.pass_env", &c.Sandbox.PassEnv, listOf(variable)),
		loosening("sandbox.pass_fds", &c.Sandbox.PassFDs, listOf(between(3, 1023))),
		loosening("sandbox.sockets", &c.Sandbox.Sockets, l.grantedPaths),
		loosening("sandbox.devices", &c.Sandbox.Devices, l.grantedPaths),
		scalar("sandbox.max_processes", &c.Sandbox.MaxProcesses, count, lower[int]),
		scalar("sandbox.max_memory", &c.Sandbox.MaxMemory, size(1<<20, true), lower[int64]),

		hosts("network.allow", &c.Network.Allow),
		loosening("network.host_ports", &c.Network.HostPorts, ports),
		loosening("network.publish", &c.Network.Publish, ports),
		scalar("network.auto_publish", &c.Network.AutoPublish, boolean, switchedOff),

		scalar("output.mask_secrets", &c.Output.MaskSecrets, boolean, switchedOn),
		scalar("output.max_size", &c.Output.MaxSize, size(1<<10, true), lower[int64]),

		{"approval.notify", &c.Notify.Command, l.setNotify},

		// Smaller stores lose evidence and larger ones fill the disk, so neither is stricter.
		scalar("undo.enabled", &c.Undo.Enabled, boolean, switchedOn),
		scalar("undo.max_size", &c.Undo.MaxSize, size(1<<10, false), nil),
		scalar("undo.max_file_size", &c.Undo.MaxFileSize, size(1<<10, false), nil),
		scalar("undo.max_age", &c.Undo.MaxAge, positiveDuration, nil),

		scalar("audit.required", &c.Audit.Required, boolean, switchedOn),
		scalar("audit.max_size", &c.Audit.MaxSize, size(1<<10, false), nil),
		scalar("audit.backups", &c.Audit.Backups, between(0, 10_000), nil),
		scalar("audit.syslog", &c.Audit.Syslog, l.syslog, nil),
	}
}

// scalar is a setting that later layers replace. With no stricter function,
// any change counts as loosening.
func scalar[T comparable](key string, field *T, read func(*value) (T, error), stricter func(old, next T) bool) setting {
	return setting{key, field, func(v *value, mayLoosen bool) (bool, error) {
		next, err := read(v)
		if err != nil || !mayLoosen && next != *field && (stricter == nil || !stricter(*field, next)) {
			return false, err
		}
		*field = next
		return true, nil
	}}
}

// loosening is a list that layers add to, each entry of which permits more.
func loosening[T comparable](key string, field *[]T, read func(*value) ([]T, error)) setting {
	return setting{key, field, func(v *value, mayLoosen bool) (bool, error) {
		added, err := read(v)
		merged := lists.Union(*field, added)
		if err != nil || !mayLoosen && len(merged) > len(*field) {
			return false, err
		}
		*field = merged
		return true, nil
	}}
}

// tightening is a list that any layer may add to.
func tightening(key string, field *[]string, read func(*value) ([]string, error)) setting {
	adding := loosening(key, field, read)
	return setting{key, field, func(v *value, _ bool) (bool, error) { return adding.apply(v, true) }}
}

// hosts is a list of host patterns, of which any layer may add the exceptions.
func hosts(key string, field *[]string) setting {
	all := loosening(key, field, listOf(host))
	exceptions := tightening(key, field, func(v *value) ([]string, error) {
		patterns, err := listOf(host)(v)
		return slices.DeleteFunc(patterns, func(pattern string) bool { return pattern[0] != '!' }), err
	})
	return setting{key, field, func(v *value, mayLoosen bool) (bool, error) {
		if _, err := exceptions.apply(v, mayLoosen); err != nil {
			return false, err
		}
		return all.apply(v, mayLoosen)
	}}
}

// replacing is a list that later layers replace, and that loosens when it loses an entry.
func replacing(key string, field *[]string, read func(*value) ([]string, error)) setting {
	return setting{key, field, func(v *value, mayLoosen bool) (bool, error) {
		next, err := read(v)
		if err != nil || !mayLoosen && len(lists.Union(next, *field)) > len(next) {
			return false, err
		}
		*field = next
		return true, nil
	}}
}

func switchedOn(_, next bool) bool  { return next }
func switchedOff(_, next bool) bool { return !next }

// lower orders limits for which 0 means none.
func lower[T int | int64 | time.Duration](old, next T) bool {
	return next != 0 && (old == 0 || next < old)
}

// Neither of ask-all and read-only is stricter: one lets an approved command
// write, and the other lets a reading command run unasked.
func stricterMode(old, next policy.Mode) bool {
	return old == policy.Auto || old == policy.AskMode && next != policy.Auto
}

func fewerWritable(old, next FilesystemMode) bool { return old == FilesystemOff || next == AllowList }

func negated(v *value) (bool, error) {
	on, err := boolean(v)
	return !on, err
}

func builtinID(v *value) (string, error) {
	id, err := name(v)
	var known []string
	for _, rule := range policy.Builtins() {
		known = append(known, rule.ID)
	}
	if err == nil && !slices.Contains(known, id) {
		err = errorAt(v.line, "no built-in rule has the id %s%s", quoted(id), suggest(id, known, "a refusal names its rule, and `gsh policy show` lists them all"))
	}
	return id, err
}

// unknownKey explains a key that table lacks. known holds dotted keys.
func unknownKey(v *value, table string, known []string) error {
	var here []string
	elsewhere := ""
	for _, key := range known {
		home, leaf, nested := strings.Cut(key, ".")
		if !nested {
			home, leaf = "", key
		}
		switch {
		case home == table:
			here = append(here, leaf)
		case elsewhere != "" || leaf != v.key:
		case home == "":
			elsewhere = "at the top of the file, above the first [table]"
		case home == "rule" || home == "hook" || home == "credential":
			elsewhere = "under [[" + home + "]]"
		default:
			elsewhere = "under [" + home + "]"
		}
	}
	where := ""
	if table != "" {
		where = " in [" + table + "]"
	}
	if elsewhere != "" {
		return errorAt(v.line, "unknown key %s%s; it belongs %s", quoted(v.key), where, elsewhere)
	}
	return errorAt(v.line, "unknown key %s%s%s", quoted(v.key), where, suggest(v.key, here, "the keys here are "+strings.Join(here, ", ")))
}
