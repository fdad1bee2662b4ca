//go:build unix

package interp

import (
	"fmt"
	"strings"
)

func (sh *shell) setOption(o option, on bool) {
	// bash too acts only on a change, except that POSIX mode needs its variable.
	if sh.options[o] == on && (o != optPosix || !on) {
		return
	}
	sh.options[o] = on
	switch o {
	case optEmacs, optVi:
		if on {
			sh.options[optEmacs], sh.options[optVi] = o == optEmacs, o == optVi
		}
	case optCompat31, optCompat32, optCompat40, optCompat41, optCompat42, optCompat43, optCompat44:
		if on {
			sh.warn("%s: warning: gsh does not support the behaviour of older versions of bash", optionTable[o].name)
		}
	case optMonitor:
		sh.monitorLevel = sh.subshells
	case optInteractiveComments, optInteractiveCommentsShopt:
		sh.options[optInteractiveComments], sh.options[optInteractiveCommentsShopt] = on, on
	case optExtdebug:
		sh.options[optErrtrace], sh.options[optFunctrace] = on, on
	case optIgnoreeof:
		if on {
			sh.set("IGNOREEOF", "10")
		} else {
			sh.unsetVariable("IGNOREEOF")
		}
	case optHistory:
		if on && !sh.interactive && len(sh.history.Commands) == 0 && sh.isFile(sh.value("HISTFILE")) {
			sh.readHistory(sh.value("HISTFILE"), false)
		}
	case optPosix:
		sh.options[optExpandAliases], sh.options[optShiftVerbose] = on || sh.interactive, on
		if sh.options[optInheritErrexit] = sh.options[optInheritErrexit] || on; !on {
			sh.vars.Remove("POSIXLY_CORRECT")
		} else if !sh.vars.Get("POSIXLY_CORRECT").IsSet() {
			sh.vars.Edit("POSIXLY_CORRECT").Set("y")
		}
	}
}

// saveOptions is local -.
func (sh *shell) saveOptions() {
	if sh.savedOptions == nil {
		sh.savedOptions = map[int][optionCount]bool{}
	}
	depth := sh.vars.FunctionDepth()
	if _, saved := sh.savedOptions[depth]; !saved {
		sh.savedOptions[depth] = sh.options
	}
}

// restoreOptions undoes what a function did to set's options after local -.
func (sh *shell) restoreOptions() {
	if len(sh.savedOptions) == 0 {
		return
	}
	depth := sh.vars.FunctionDepth()
	if saved, ok := sh.savedOptions[depth]; ok {
		for o := range optAutocd {
			if saved[o] != sh.options[o] {
				sh.setOption(o, saved[o])
			}
		}
		delete(sh.savedOptions, depth)
	}
}

// optionLetters is $-.
func (sh *shell) optionLetters() string {
	var letters []byte
	in := sh.proc.config.Invocation
	for _, letter := range []byte("abefhikmnprtuvxBCEHPT") {
		if o, ok := optionByLetter(letter); ok && sh.options[o] || letter == 'i' && sh.proc.interactive || letter == 'r' && sh.restricted {
			letters = append(letters, letter)
		}
	}
	if in.HasCommand {
		letters = append(letters, 'c')
	} else if in.Script == "" {
		letters = append(letters, 's')
	}
	return string(letters)
}

func (sh *shell) enabledOptions(family optionFamily) string {
	var names []string
	for o, end := family.bounds(); o < end; o++ {
		if sh.options[o] {
			names = append(names, optionTable[o].name)
		}
	}
	return strings.Join(names, ":")
}

func (sh *shell) listOptions(family optionFamily, reusable bool, wanted func(option) bool) int {
	var out strings.Builder
	for o, end := family.bounds(); o < end; o++ {
		if !wanted(o) {
			continue
		}
		name, off := optionTable[o].name, statusOf(sh.options[o])
		switch {
		case !reusable:
			fmt.Fprintf(&out, "%-15s\t%s\n", name, [...]string{"on", "off"}[off])
		case family == setOptions:
			fmt.Fprintf(&out, "set %co %s\n", "-+"[off], name)
		default:
			fmt.Fprintf(&out, "shopt -%c %s\n", "su"[off], name)
		}
	}
	return sh.print(out.String())
}

func builtinSet(sh *shell, _ flagSet, args []string) int {
	if len(args) == 0 {
		return sh.listVariables()
	}
	var settings []setting
	replaces := false
	for len(args) > 0 && args[0] != "" && (args[0][0] == '-' || args[0][0] == '+') {
		word := args[0]
		if args = args[1:]; word == "-" {
			settings = append(settings, setting{option: optXtrace}, setting{option: optVerbose})
		}
		if replaces = word == "--"; replaces || word == "-" {
			break
		}
		for _, letter := range []byte(word[1:]) {
			s := setting{on: word[0] == '-'}
			var ok bool
			switch {
			case letter == 'r' && (s.on || !sh.restricted):
				if s.on {
					sh.restrict()
				}
				continue
			case letter != 'o':
				if s.option, ok = optionByLetter(letter); !ok {
					sh.fail("%c%c: invalid option", word[0], letter)
					return sh.misused(sh.usage())
				}
			case len(args) == 0 || args[0] == "" || args[0][0] == '-' || args[0][0] == '+':
				s.list = setOptions
			default:
				if s.option, ok = setOptions.find(args[0]); !ok {
					sh.apply(settings)
					sh.fail("%s: invalid option name", args[0])
					return sh.misused(2)
				}
				args = args[1:]
			}
			settings = append(settings, s)
		}
	}
	if sh.apply(settings); replaces || len(args) > 0 {
		sh.args = args
		sh.argSets++
	}
	return 0
}

func (sh *shell) apply(settings []setting) {
	for _, s := range settings {
		if s.list != "" {
			sh.listOptions(s.list, !s.on, func(option) bool { return true })
		} else {
			sh.setOption(s.option, s.on)
		}
	}
}

func builtinShopt(sh *shell, f flagSet, names []string) (status int) {
	family, on, off := shoptOptions, f.has('s'), f.has('u')
	if f.has('o') {
		family = setOptions
	}
	switch {
	case on && off:
		return sh.fail("cannot set and unset shell options simultaneously")
	case len(names) == 0 && !f.has('q'):
		return sh.listOptions(family, f.has('p'), func(o option) bool { return on == off || sh.options[o] == on })
	}
	for _, name := range names {
		switch o, ok := family.find(name); {
		case !ok:
			status = sh.fail("%s: invalid %s name", name, family)
		case on == off:
			if status |= statusOf(sh.options[o]); !f.has('q') {
				sh.listOptions(family, f.has('p'), func(other option) bool { return other == o })
			}
		case o != optLoginShell && o != optRestrictedShell:
			sh.setOption(o, on)
		}
	}
	return status
}
