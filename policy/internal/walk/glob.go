package walk

import (
	"cmp"
	"slices"
	"strings"

	"gsh/internal/parse/pattern"
	"gsh/policy/internal/argv"
)

// maxGlobbed bounds the folders that one pattern may list.
const maxGlobbed = 500

// glob returns the fields that a pattern stands for. text is the same without its escapes.
func (s *state) glob(escaped, text string, flags pattern.Flags) []string {
	flags |= s.patternFlags()
	if s.noGlob || !pattern.HasWildcards(escaped, flags) {
		return []string{text}
	}
	ignored := s.get("GLOBIGNORE")
	if !argv.Known(s.shopts) || ignored != "" && argv.Known(ignored) || !argv.Known(s.dir) && text[0] != '/' {
		return []string{argv.Unknown}
	}
	if s.shopt("nocaseglob") {
		flags |= pattern.FoldCase
	}
	listed := 0
	names := pattern.Globber{
		Flags: flags, Base: s.dir + "/", Hidden: s.shopt("dotglob"), Recursive: s.shopt("globstar"),
		MayList: func() bool { listed++; return listed <= maxGlobbed },
	}.Glob(escaped)
	switch {
	case listed > maxGlobbed:
		return []string{argv.Unknown}
	case len(names) == 0 && !s.shopt("nullglob"):
		return []string{text}
	}
	return names
}

func (s *state) patternFlags() (flags pattern.Flags) {
	if locale := cmp.Or(s.get("LC_ALL"), s.get("LC_CTYPE"), s.get("LANG")); argv.Known(locale) && !pattern.IsUTF8(locale) {
		flags |= pattern.Bytes
	}
	if s.shopt("extglob") {
		flags |= pattern.Extended
	}
	return flags
}

func (s *state) shopt(name string) bool { return argv.In(name, s.shopts) }

// setShopts applies the shopt builtin.
func (s *state) setShopts(o argv.Options) {
	if o.Has("-s -u") {
		on := slices.DeleteFunc(strings.Fields(s.shopts), func(name string) bool { return slices.Contains(o.Operands, name) })
		if o.Has("-s") {
			on = append(on, o.Operands...)
		}
		s.shopts = strings.Join(on, " ")
	}
}
