//go:build unix

package interp

import (
	"strconv"

	"gsh/internal/wire/codec"
	"gsh/interp/internal/vars"
)

// transferVersion reports whether a snapshot has this build's layout.
func transferVersion(c *codec.Codec) bool {
	version := snapshotVersion
	c.Strings(&version)
	return version == snapshotVersion
}

// transferDefinitions writes down, or takes on, what a script has set up.
func (sh *shell) transferDefinitions(c *codec.Codec) {
	for o := range sh.options {
		c.Bools(&sh.options[o])
	}
	c.Bools(&sh.restricted)
	c.Lists(&sh.args, &sh.dirStack)
	codec.Map(c, sh.functions.m, codec.String, transferFunction, func(name string, f *function) {
		sh.setFunction(name, importFunction(name, f.text(), f.source, f.line, f.attributes))
	})
	codec.Map(c, sh.aliases.m, codec.String, codec.String, sh.aliases.set)
	codec.Map(c, sh.traps.m, codec.Integer, codec.String, sh.setTrap)
	codec.Map(c, sh.disabled.m, codec.String, transferFlag, sh.disabled.set)
	if c.Reading() {
		readVariables(c, sh.vars)
	} else {
		writeVariables(c, sh.vars)
	}
}

func transferFlag(c *codec.Codec, on *bool) { c.Bools(on) }

// transferFunction leaves the text of a function that it reads unparsed.
func transferFunction(c *codec.Codec, f **function) {
	var text string
	if c.Reading() {
		*f = &function{text: func() string { return text }}
	}
	text = (*f).text()
	c.Strings(&text, &(*f).source)
	c.Ints(&(*f).line)
	codec.Integer(c, &(*f).attributes)
}

// savedVariable is a variable in one scope. One with no name ends a list of them.
type savedVariable struct {
	name         string
	depth        int
	attributes   vars.Attributes
	isSet        bool
	keys, values []string
}

func (v *savedVariable) Fields(c *codec.Codec) {
	c.Strings(&v.name)
	c.Ints(&v.depth)
	codec.Integer(c, &v.attributes)
	c.Bools(&v.isSet)
	c.Lists(&v.keys, &v.values)
}

func writeVariables(c *codec.Codec, table *vars.Table) {
	isFunction := make([]bool, table.Depth())
	for i := range isFunction {
		isFunction[i] = table.IsFunction(i + 1)
	}
	codec.List(c, &isFunction, transferFlag)
	var saved savedVariable
	for _, name := range table.Names() {
		for v := table.Get(name); v != nil; v = v.Outer() {
			saved = savedVariable{name, v.Depth(), v.Attributes(), v.IsSet(), v.Keys(), v.Values()}
			saved.Fields(c)
		}
	}
	new(savedVariable).Fields(c)
}

func readVariables(c *codec.Codec, table *vars.Table) {
	var isFunction []bool
	codec.List(c, &isFunction, transferFlag)
	for _, is := range isFunction {
		table.Push(is)
	}
	var saved savedVariable
	for saved.Fields(c); saved.name != ""; saved.Fields(c) {
		v := table.EditAt(saved.name, saved.depth)
		if v.Change(saved.attributes, 0); saved.isSet {
			v.Clear()
		}
		keys, values := saved.keys, saved.values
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
