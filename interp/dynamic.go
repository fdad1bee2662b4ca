//go:build unix

package interp

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"

	"gsh/interp/internal/vars"
)

// dynamicNames lists the variables whose values the shell works out on each use.
var dynamicNames = [...]struct {
	name       string
	attributes vars.Attributes
}{
	{"_", 0}, {"BASHOPTS", vars.ReadOnly}, {"BASHPID", vars.Integer}, {"BASH_ALIASES", vars.Associative},
	{"BASH_ARGC", vars.Indexed}, {"BASH_ARGV", vars.Indexed}, {"BASH_ARGV0", 0}, {"BASH_CMDS", vars.Associative},
	{"BASH_COMMAND", 0}, {"BASH_LINENO", vars.Indexed}, {"BASH_SOURCE", vars.Indexed}, {"BASH_SUBSHELL", 0},
	{"DIRSTACK", vars.Indexed}, {"EPOCHREALTIME", 0}, {"EPOCHSECONDS", 0}, {"FUNCNAME", vars.Indexed},
	{"GROUPS", vars.Indexed}, {"HISTCMD", vars.Integer}, {"LINENO", 0}, {"PIPESTATUS", vars.Indexed},
	{"RANDOM", vars.Integer}, {"SECONDS", vars.Integer}, {"SHELLOPTS", vars.ReadOnly}, {"SRANDOM", vars.Integer},
}

// dynamic returns the present value of such a variable, which is in no table.
func (sh *shell) dynamic(name string, stored *vars.Variable) *vars.Variable {
	attributes := stored.Attributes() &^ vars.Dynamic
	switch {
	case name == "FUNCNAME" && sh.functionDepth() == 0:
		return vars.Declared(attributes)
	case name == "BASH_ALIASES":
		return vars.Listing(sh.aliases.m, aliasBuckets)
	case name == "BASH_CMDS":
		return sh.hashedPaths()
	case stored.Is(vars.Indexed):
		return vars.Array(sh.dynamicList(name))
	}
	return vars.Scalar(sh.dynamicText(name), attributes)
}

// The sizes of bash's hash tables, on which the order of their keys depends.
const aliasBuckets, pathBuckets = 64, 256

func (sh *shell) hashedPaths() *vars.Variable {
	paths := map[string]string{}
	for name, entry := range sh.hashed.m {
		paths[name] = entry.path
	}
	return vars.Listing(paths, pathBuckets)
}

func (sh *shell) dynamicText(name string) string {
	number := 0
	switch name {
	case "_":
		return sh.lastArg
	case "BASH_ARGV0":
		return sh.zero
	case "BASH_COMMAND":
		if sh.current == nil {
			return ""
		}
		return sh.current.Header()
	case "BASHOPTS":
		return sh.enabledOptions(shoptOptions)
	case "SHELLOPTS":
		return sh.enabledOptions(setOptions)
	case "EPOCHREALTIME":
		now := time.Now()
		return fmt.Sprintf("%d.%06d", now.Unix(), now.Nanosecond()/1000)
	case "BASHPID":
		number = sh.identity()
	case "BASH_SUBSHELL":
		number = sh.nesting
	case "EPOCHSECONDS":
		number = int(time.Now().Unix())
	case "HISTCMD":
		number = sh.history.Next() - 1
	case "LINENO":
		number = sh.line
	case "RANDOM":
		number = sh.nextRandom()
	case "SECONDS":
		number = int(time.Now().Unix() - sh.epoch.Unix())
	case "SRANDOM":
		number = int(rand.Uint32()) // the runtime's generator is ChaCha8, seeded by the system
	}
	return strconv.Itoa(number)
}

func (sh *shell) dynamicList(name string) (list []string) {
	numbers := sh.pipeStatus
	switch name {
	case "DIRSTACK":
		return sh.directories()
	case "PIPESTATUS":
		if numbers == nil {
			numbers = []int{sh.lastStatus}
		}
	case "GROUPS":
		others, _ := os.Getgroups() // the primary group will do
		numbers = append([]int{os.Getgid()}, slices.DeleteFunc(others, func(id int) bool { return id == os.Getgid() })...)
	default:
		return sh.frameList(name)
	}
	for _, number := range numbers {
		list = append(list, strconv.Itoa(number))
	}
	return list
}

// frameList returns one of the arrays that describe the calls in progress.
func (sh *shell) frameList(name string) (list []string) {
	for _, f := range slices.Backward(sh.frames) {
		switch {
		case name == "FUNCNAME":
			list = append(list, f.name)
		case name == "BASH_SOURCE":
			list = append(list, f.source)
		case name == "BASH_LINENO":
			list = append(list, strconv.Itoa(f.line))
		case f.function && !sh.options[optExtdebug]:
		case name == "BASH_ARGC":
			list = append(list, strconv.Itoa(len(f.args)))
		default:
			for _, arg := range slices.Backward(f.args) {
				list = append(list, arg)
			}
		}
	}
	return list
}

// nextRandom is Park and Miller's generator, so that a seed gives bash's sequence.
func (sh *shell) nextRandom() int {
	if sh.random == 0 {
		sh.random = rand.Uint32N(math.MaxInt32-1) + 1
	}
	for {
		sh.random = uint32(uint64(sh.random) * 16807 % math.MaxInt32)
		if number := int(sh.random>>16^sh.random&0xffff) & 0x7fff; number != sh.lastRandom {
			sh.lastRandom = number
			return number
		}
	}
}

// assigned acts on a change to a variable that means something to the shell.
func (sh *shell) assigned(name string) {
	if name[0] > 'Z' {
		return
	}
	v := sh.vars.Get(name)
	text, set := v.Value()
	switch name {
	case "PATH":
		sh.hashed.clear()
	case "OPTIND":
		sh.optionOffset = 0
	case "GLOBIGNORE":
		if text != "" || !set {
			sh.options[optDotglob] = set
		}
	case "IGNOREEOF":
		sh.options[optIgnoreeof] = set
	case "POSIXLY_CORRECT":
		if set != sh.options[optPosix] {
			sh.setOption(optPosix, set)
		}
	}
	if !v.Is(vars.Dynamic) {
		return
	}
	switch number, _ := parseInteger(text); name {
	case "RANDOM":
		sh.random, sh.lastRandom = cmp.Or(uint32(number), 123459876), 0
	case "SECONDS":
		sh.epoch = time.Unix(time.Now().Unix()-number, 0)
	case "BASH_ARGV0":
		sh.zero = text
	case "BASH_SUBSHELL":
		sh.nesting = int(number)
	case "DIRSTACK":
		sh.dirStack = slices.Clone(sh.dirStack)
		for i := range sh.dirStack {
			if dir, set := v.At(int64(i + 1)); set {
				sh.dirStack[i] = dir
			}
		}
		sh.vars.Edit(name).Clear()
	case "BASH_ALIASES", "BASH_CMDS":
		for _, key := range v.Keys() {
			switch value, _ := v.Lookup(key); {
			case name == "BASH_ALIASES":
				sh.aliases.set(key, value)
			case sh.unhashable(value) != "":
				sh.warn("%s", sh.unhashable(value))
			default:
				sh.hashed.set(key, hashedPath{path: value})
			}
		}
		sh.vars.Edit(name).Clear()
	}
}
