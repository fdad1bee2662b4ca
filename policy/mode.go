package policy

import (
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
	"gsh/policy/internal/packs"
)

// modePrefix starts the id under which a mode objects.
const modePrefix = "mode-"

// object fills a finding in with the mode's objection.
func (m Mode) object(f Finding) Finding {
	f.Verdict, f.Rule = Ask, modePrefix+string(m)
	switch m {
	case ReadOnly:
		f.Verdict, f.Reason = Deny, "the user has made this session read-only"
		f.Instead = "keep to reading, and tell the user what you would change"
	case AskAll:
		f.Reason = "the user approves every command in this mode"
	default:
		f.Reason = "only reading commands run unasked in this mode"
	}
	return f
}

// byMode returns the mode's objection to a command. Modes judge what the agent
// typed: an approved command is not asked about again for its children.
func (j *judge) byMode(chain []link, core int) (Finding, bool) {
	mode, c := j.settings.Mode, chain[core].Command
	if mode == "" || mode == Auto || c.Depth != facts.Typed || strings.HasPrefix(c.Args[0], "\x00") {
		return Finding{}, false
	}
	for i, l := range chain {
		switch {
		case mode == ReadOnly && j.modifies(l):
			return mode.object(about(c, Allow)), true
		case mode == ReadOnly:
		case allowedAbove(chain, i, 0, nil) && vouches(chain, i):
		case mode == AskAll && !onlyArranges(l), mode == AskMode && !reads(l):
			finding := mode.object(about(c, Allow))
			finding.Always = alike(c)
			return finding, true
		}
	}
	return Finding{}, false
}

// vouches reports whether an allow rule speaks for link i: one that names it,
// reaches into it, or names a runner around it.
func vouches(chain []link, i int) bool {
	return allowedAbove(chain, i, 2, nil) || slices.ContainsFunc(chain[:i+1], func(l link) bool {
		return l.Role != facts.Transparent && strongest(l.matches, Allow) != nil
	})
}

// onlyArranges reports whether a command does nothing but set the scene for others.
func onlyArranges(l link) bool {
	if l.Builtin {
		return l.Program != "kill" && (!l.ToCaller || !argv.In(l.Program, "echo printf pwd"))
	}
	return (l.Role == facts.Transparent || l.Program == "mkdir") && reads(l)
}

func reads(l link) bool {
	if l.Builtin && l.Role == facts.Opaque { // the shell shows each of its commands
		return true
	}
	return packs.Reads(l.Command, l.accesses) && !packs.HasHookVariable(l.Command) && (l.Builtin || l.Host != facts.Local || !editable(l.Command))
}

// modifies reports whether read-only mode refuses a command. A program that gsh
// does not know may run where the sandbox holds it to reading.
func (j *judge) modifies(l link) bool {
	writes := func(access files.Access) bool {
		return access.Op.Writes() && j.keepsFromReadOnly(l.Command, packs.RealPath(l.Command, access))
	}
	switch {
	case slices.ContainsFunc(l.accesses, writes):
		return true
	case reads(l):
		return false
	}
	return packs.Modifies(l.Command) || l.Host != facts.Local || !j.place.Sandboxed
}

// keepsFromReadOnly reports whether a write to a real path outlasts the work at hand.
func (j *judge) keepsFromReadOnly(c *facts.Command, path string) bool {
	return !strings.HasPrefix(path, "\x00") && !packs.IsHarmlessDevice(path) && !c.IsAgentNote(path) && c.Zone(path) != facts.Temp
}

// writeByMode returns the mode's objection to a redirection that writes.
func (j *judge) writeByMode(f Finding, c *facts.Command, path string) (Finding, bool) {
	switch mode := j.settings.Mode; {
	case mode == ReadOnly:
		return mode.object(f), j.keepsFromReadOnly(c, path)
	case mode != AskMode && mode != AskAll, strings.HasPrefix(path, "\x00"), fsys.WithinAny(path, j.common.Write), packs.IsThrowaway(c.Place, path):
		return f, false
	default:
		f = mode.object(f)
		if argv.Known(path) {
			f.Always = Rule{Action: Allow, Grant: Grant{Write: []string{path}}}
		}
		return f, true
	}
}

// inMode drops what read-only mode does not let a grant give.
func (p *Policy) inMode(grant Grant) Grant {
	if p.settings.Mode == ReadOnly {
		grant.Write, grant.Dirs, grant.NoSandbox = nil, nil, false
	}
	return grant
}

// alike returns the rule that allows a command and its like: the program with its
// subcommand. A program that runs whatever it is given is allowed only as it stands.
func alike(c *facts.Command) Rule {
	short := *c
	short.Args = c.Args[:1]
	for _, word := range packs.CommandWords(c) {
		if len(short.Args) == 1 && strings.HasPrefix(word, "--") && strings.Contains(word, "=") {
			continue
		}
		if len(short.Args) > 1 && short.Args[len(short.Args)-1] != "run" || !isSubcommand(word) || len(files.Accesses(c)) > 0 {
			break
		}
		short.Args = append(slices.Clip(short.Args), word)
	}
	if c.Role != facts.Plain || argv.IsInterpreter(c.Program) {
		return exactly(c)
	}
	return exactly(&short)
}

func isSubcommand(word string) bool {
	return word != "" && word[0] != '-' && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789-:_") == ""
}
