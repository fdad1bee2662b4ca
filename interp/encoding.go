//go:build unix

package interp

import (
	"strconv"
	"strings"

	"gsh/interp/internal/vars"
)

// encodeDefinitions writes down what a script has set up.
func (sh *shell) encodeDefinitions(e *encoder) {
	for _, on := range sh.options {
		e.flag(on)
	}
	e.list(sh.args)
	e.list(sh.dirStack)
	e.numbers(len(sh.functions.m))
	for name, f := range sh.functions.m {
		e.strings(name, f.text(), f.source)
		e.numbers(f.line, int(f.attributes))
	}
	e.numbers(len(sh.aliases.m))
	for name, text := range sh.aliases.m {
		e.strings(name, text)
	}
	e.numbers(len(sh.traps.m))
	for number, action := range sh.traps.m {
		e.numbers(number)
		e.strings(action)
	}
	e.list(sortedKeys(sh.disabled.m))
	encodeVariables(e, sh.vars)
}

func (sh *shell) decodeDefinitions(d *decoder) {
	for o := range sh.options {
		sh.options[o] = d.flag()
	}
	sh.args, sh.dirStack = d.list(), d.list()
	for range d.count() {
		name := d.string()
		sh.setFunction(name, importFunction(name, d.string(), d.string(), d.number(), vars.Attributes(d.number())))
	}
	for range d.count() {
		sh.aliases.set(d.string(), d.string())
	}
	for range d.count() {
		sh.setTrap(d.number(), d.string())
	}
	for _, name := range d.list() {
		sh.disabled.set(name, true)
	}
	decodeVariables(d, sh.vars)
}

func encodeVariables(e *encoder, table *vars.Table) {
	e.numbers(table.Depth())
	for depth := 1; depth <= table.Depth(); depth++ {
		e.flag(table.IsFunction(depth))
	}
	for _, name := range table.Names() {
		for v := table.Get(name); v != nil; v = v.Outer() {
			e.strings(name)
			e.numbers(v.Depth(), int(v.Attributes()))
			e.flag(v.IsSet())
			e.list(v.Keys())
			e.list(v.Values())
		}
	}
	e.strings("")
}

func decodeVariables(d *decoder, table *vars.Table) {
	for range d.count() {
		table.Push(d.flag())
	}
	for name := d.string(); name != ""; name = d.string() {
		v := table.EditAt(name, d.number())
		if v.Change(vars.Attributes(d.number()), 0); d.flag() {
			v.Clear()
		}
		keys, values := d.list(), d.list()
		for i, key := range keys {
			switch index, _ := strconv.ParseInt(key, 10, 64); {
			case v.Is(vars.Associative):
				// Keys that share a bucket are listed newest first.
				v.Store(keys[len(keys)-1-i], values[len(keys)-1-i])
			case v.Is(vars.Indexed):
				v.SetAt(index, values[i])
			default:
				v.Set(values[i])
			}
		}
	}
}

// encoder writes numbers, and strings after their lengths.
type encoder struct{ strings.Builder }

func (e *encoder) numbers(numbers ...int) {
	for _, n := range numbers {
		e.WriteString(strconv.Itoa(n))
		e.WriteByte(' ')
	}
}

func (e *encoder) flag(on bool) { e.numbers(statusOf(!on)) }

func (e *encoder) strings(texts ...string) {
	for _, text := range texts {
		e.numbers(len(text))
		e.WriteString(text)
	}
}

func (e *encoder) list(texts []string) {
	e.numbers(len(texts))
	e.strings(texts...)
}

// decoder reads what an encoder wrote, and zeros past its end.
type decoder struct{ text string }

func (d *decoder) number() int {
	var digits string
	digits, d.text, _ = strings.Cut(d.text, " ")
	n, _ := strconv.Atoi(digits)
	return n
}

func (d *decoder) count() int { return max(0, min(d.number(), len(d.text))) }

func (d *decoder) flag() bool { return d.number() != 0 }

func (d *decoder) string() (text string) {
	n := d.count()
	n = min(n, len(d.text))
	text, d.text = d.text[:n], d.text[n:]
	return text
}

func (d *decoder) list() []string {
	texts := make([]string, d.count())
	for i := range texts {
		texts[i] = d.string()
	}
	return texts
}
