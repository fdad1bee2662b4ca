//go:build unix

package interp

import (
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"gsh/internal/parse"
	"gsh/interp/internal/vars"
)

// view implements View.
type view struct {
	sh      *shell
	pending string
	// closed tells the goroutine behind Signalled to leave.
	closed bool
	// rule is the one that Complete last ran, as its function left it.
	rule      completion
	signalled chan struct{}
}

func (v *view) Dir() string         { return v.sh.physicalDir() }
func (v *view) Variables() []string { return v.sh.variableNames() }
func (v *view) Functions() []string { return sortedKeys(v.sh.functions.m) }
func (v *view) Aliases() []string   { return sortedKeys(v.sh.aliases.m) }
func (v *view) Builtins() []string  { return builtinNames() }
func (v *view) Pending() string     { return v.pending }
func (v *view) History() []string   { return v.sh.history.Commands }

func (v *view) Remember(command string) { v.sh.record(command) }

func (v *view) Lookup(name string) (string, bool) { return v.sh.variable(name).Value() }

func (v *view) Values() (values []string) {
	for _, name := range v.sh.variableNames() {
		if variable := v.sh.vars.Get(name); !variable.Is(vars.AnyArray | vars.Dynamic | vars.Nameref) {
			text, _ := variable.Value()
			values = append(values, name+"="+text)
		}
	}
	for name := range v.sh.functions.m {
		values = append(values, "BASH_FUNC_"+name+"%%=")
	}
	return values
}

func (v *view) Jobs() (count int) {
	for _, j := range v.sh.jobs {
		if !v.sh.finished(j) {
			count++
		}
	}
	return count
}

func (v *view) Expander() func(source string) string {
	aliases := maps.Clone(v.sh.aliases.m)
	if v.sh.aliasLookup() == nil {
		return func(source string) string { return source }
	}
	return func(source string) (expanded string) {
		reader := parse.NewReader(source, 1)
		reader.Alias = func(name string) (string, bool) {
			text, ok := aliases[name]
			return text, ok
		}
		for {
			chunk, err := reader.Next()
			if errors.Is(err, io.EOF) {
				return expanded
			} else if err != nil {
				return source
			}
			expanded += chunk.Text
		}
	}
}

func (v *view) Complete(line string, words []string) (choices []string, ok bool) {
	sh := v.sh
	if len(words) < 2 || !sh.options[optProgcomp] {
		return nil, false
	}
	status, lastArg := sh.status, sh.lastArg
	depth := sh.vars.Push(false)
	sh.bind(binding{"COMP_LINE", line}, depth)
	sh.bind(binding{"COMP_POINT", strconv.Itoa(sh.length(line))}, depth)
	sh.bind(binding{"COMP_CWORD", strconv.Itoa(len(words) - 1)}, depth)
	sh.vars.EditAt("COMP_WORDS", depth).CopyFrom(vars.Array(words))
	// A default rule returns 124 when it has loaded the command's own.
	const retry = 124
	var rule completion
	caught := sh.protect(func() {
		for range 2 {
			for _, name := range []string{"-D", path.Base(words[0]), words[0]} {
				if found, known := sh.completions.m[name]; known {
					rule, ok = found, true
				}
			}
			sh.status, sh.completing = 0, &rule
			if choices = sh.generate(&rule, []string{words[0], words[len(words)-1], words[len(words)-2]}); sh.status != retry {
				break
			}
		}
	})
	if sh.vars.Pop(depth); caught.kind == haltAll {
		sh.resume()
	}
	v.rule = rule
	for i, choice := range choices {
		if v.OffersFiles() && !strings.HasSuffix(choice, "/") && sh.isDir(sh.typedPath(choice)) {
			choices[i] += "/"
		}
	}
	sh.status, sh.lastArg, sh.completing = status, lastArg, nil
	return choices, ok && (len(choices) > 0 || !rule.hasOption("default") && !rule.hasOption("bashdefault"))
}

// OffersFiles reports whether the choices that Complete last gave name files.
func (v *view) OffersFiles() bool {
	return v.rule.hasOption("filenames") || v.rule.hasOption("dirnames") || v.rule.hasOption("plusdirs") ||
		slices.Contains(v.rule, flag{letter: 'A', value: "file"}) || slices.Contains(v.rule, flag{letter: 'A', value: "directory"})
}

// LeavesWordOpen reports whether no space is to follow them.
func (v *view) LeavesWordOpen() bool { return v.rule.hasOption("nospace") }

func (v *view) Editing() bool {
	return (v.sh.options[optEmacs] || v.sh.options[optVi]) && v.sh.files.Get(0).IsTerminal()
}

func (v *view) ReadPlain(prompt string) (line string, err error) {
	sh := v.sh
	sh.printError(strings.NewReplacer("\x01", "", "\x02", "").Replace(prompt))
	switch caught := sh.protect(func() { line = sh.inputLine() }); {
	case caught.kind == exitShell:
		panic(caught)
	case caught.kind != 0:
		return "", ErrInterrupted
	case line == "":
		return "", io.EOF
	}
	return strings.TrimSuffix(line, "\n"), nil
}

func (v *view) Signalled() <-chan struct{} {
	if v.signalled != nil {
		return v.signalled
	}
	p, halt := v.sh.proc, v.sh.halt
	v.signalled = make(chan struct{})
	go func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		for !v.closed && halt.reason.Load() == 0 {
			p.changed.Wait()
		}
		if !v.closed {
			close(v.signalled)
		}
	}()
	return v.signalled
}

func (v *view) close() { v.sh.proc.update(func() { v.closed = true }) }
