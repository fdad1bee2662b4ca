//go:build unix

package interp

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"gsh/internal/parse/printf"
	"gsh/interp/internal/recall"
)

// record adds a command to the history, if the settings let it.
func (sh *shell) record(command string) {
	sh.recorded = false
	for _, unwanted := range splitPatterns(sh.value("HISTIGNORE")) {
		if sh.compile(unwanted, sh.patternFlags(command)).Match(command) {
			return
		}
	}
	if sh.recorded = sh.history.Add(command, sh.value("HISTCONTROL"), time.Now().Unix()); !sh.recorded {
		return
	}
	if size, ok := parseInteger(sh.value("HISTSIZE")); ok {
		sh.history.Limit(int(size))
	}
	if store := sh.historyStore(); store != nil {
		store.Add(command)
	}
}

func (sh *shell) loadHistory(store History) {
	if dated, ok := store.(datedHistory); ok {
		sh.history = recall.New(dated.LoadDated())
	} else {
		sh.history = recall.New(store.Load(), nil)
	}
}

// recall does history expansion on a line, and reports whether it is to run.
func (sh *shell) recall(line, pending string) (expanded string, runs bool) {
	expanded, printOnly, err := sh.history.Expand(line, pending)
	if err != nil {
		sh.warn("%v", err)
		return "", false
	}
	if expanded != line {
		sh.printError(expanded + "\n")
	}
	if printOnly {
		sh.record(expanded)
		return "", false
	}
	return expanded, true
}

func (sh *shell) historyStore() History {
	if !sh.interactive {
		return nil
	}
	return sh.proc.config.History
}

// earlierCommands is the history without the line that is running.
func (sh *shell) earlierCommands() recall.List {
	list := sh.history
	if sh.recorded && len(list.Commands) > 0 {
		list.Delete(len(list.Commands)-1, len(list.Commands)-1)
	}
	return list
}

func builtinHistory(sh *shell, f flagSet, args []string) int {
	switch offset, deletes := f.value('d'); {
	case f.has('c'):
		if sh.history = (recall.List{}); sh.historyStore() != nil {
			sh.historyStore().Clear()
		}
	case deletes:
		return sh.forget(offset)
	case f.has('s'):
		sh.history = sh.earlierCommands()
		sh.record(strings.Join(args, " "))
		sh.recorded = false
	case f.has('p'):
		list := sh.earlierCommands()
		for _, arg := range args {
			text, _, err := list.Expand(arg, "")
			if err != nil {
				return sh.fail("%s: history expansion failed", arg)
			}
			sh.print(text + "\n")
		}
	case len(f) > 0 && len(args) > 0 && sh.forbidsPath(args[0]):
		return sh.fail("%s: restricted", args[0])
	case len(f) > 0 && len(args) > 0:
		return sh.historyFile(args[0], f)
	case len(f) > 0 && !sh.interactive && sh.value("HISTFILE") != "":
		return sh.historyFile(sh.value("HISTFILE"), f)
	case len(f) == 0:
		count, ok := sh.count(args, math.MaxInt32)
		if !ok {
			return 1
		}
		var out strings.Builder
		for i, command := range sh.history.Commands {
			if int64(len(sh.history.Commands)-i) <= count {
				fmt.Fprintf(&out, "%5d  %s%s\n", sh.history.First()+i, sh.historyStamp(i), command)
			}
		}
		return sh.print(out.String())
	}
	// The prompt has nothing to read or write: each command is stored at once.
	return 0
}

// historyStamp returns the time of a command as HISTTIMEFORMAT has it.
func (sh *shell) historyStamp(index int) string {
	switch layout, seconds := sh.value("HISTTIMEFORMAT"), sh.history.Time(index); {
	case layout == "":
		return ""
	case seconds == 0:
		return "??"
	default:
		return printf.Strftime(layout, time.Unix(seconds, 0).In(sh.zone()))
	}
}

// forget is history -d, with a number or a range.
func (sh *shell) forget(offsets string) int {
	from, to := offsets, offsets
	if at := strings.IndexByte(offsets[min(1, len(offsets)):], '-'); at >= 0 {
		from, to = offsets[:at+1], offsets[at+2:]
	}
	a, _ := parseInteger(from)
	b, _ := parseInteger(to)
	first, firstOK := sh.history.Index(int(a))
	last, lastOK := sh.history.Index(int(b))
	if !firstOK || !lastOK || last < first {
		return sh.fail("%s: history position out of range", offsets)
	}
	if store := sh.historyStore(); store != nil {
		for _, command := range sh.history.Commands[first : last+1] {
			store.Remove(command)
		}
	}
	sh.history.Delete(first, last)
	return 0
}

func (sh *shell) historyFile(name string, f flagSet) int {
	if f.has('r') || f.has('n') {
		return sh.readHistory(name, f.has('n'))
	}
	operator, first := syntax.RdrClob, 0
	if f.has('a') {
		operator, first = syntax.AppOut, max(0, sh.history.Filed-sh.history.First()+1)
	}
	var text []byte
	for i := first; i < len(sh.history.Commands); i++ {
		if sh.variable("HISTTIMEFORMAT").IsSet() {
			text = fmt.Appendf(text, "#%d\n", sh.history.Time(i))
		}
		text = append(append(text, sh.history.Commands[i]...), '\n')
	}
	sh.history.Filed = sh.history.Next() - 1
	file, err := sh.openFor(operator, name)
	if err == nil {
		defer file.Release()
		err = file.Write(text)
	}
	if err != nil {
		return sh.fail("%s: %s", name, describe(err))
	}
	return 0
}

// readHistory adds a file's commands, or only those past what it was known to hold.
func (sh *shell) readHistory(name string, onlyNew bool) int {
	text, err := sh.readScript(name)
	if err != nil {
		return sh.fail("%s: %s", name, describe(err))
	}
	count, entered := 0, time.Now().Unix()
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		if seconds, ok := parseInteger(strings.TrimPrefix(line, "#")); ok && line[0] == '#' {
			entered = seconds
		} else if count++; !onlyNew || count > sh.history.Filed {
			sh.history.Add(line, "", entered)
		}
	}
	sh.history.Filed = sh.history.Next() - 1
	return 0
}

func builtinFc(sh *shell, _ flagSet, args []string) int {
	end := slices.IndexFunc(args, func(arg string) bool {
		_, isNumber := parseInteger(arg)
		return isNumber
	})
	if end < 0 {
		end = len(args)
	}
	f, specs, ok := sh.flags(args[:end], "e:lnrs")
	if !ok {
		return 2
	}
	specs = slices.Concat(specs, args[end:])
	list := sh.earlierCommands()
	find := func(spec string) int {
		number, isNumber := parseInteger(spec)
		if !isNumber {
			return list.Latest(strings.HasPrefix, spec)
		}
		index, _ := list.Index(int(cmp.Or(number, -1)))
		return min(max(0, index), len(list.Commands)-1)
	}
	switch editor, _ := f.value('e'); {
	case f.has('l'):
		return sh.listCommands(list, find(append(specs, "-16")[0]), find(append(specs, "-1", "-1")[1]), f)
	case !f.has('s') && editor != "-":
		return sh.fail("gsh does not support editing commands; use -l or -s")
	}
	var edits []string
	for ; len(specs) > 0 && strings.Contains(specs[0], "="); specs = specs[1:] {
		old, replacement, _ := strings.Cut(specs[0], "=")
		edits = append(edits, old, replacement)
	}
	at := find(append(specs, "-1")[0])
	if at < 0 {
		return sh.fail("no command found")
	}
	command := strings.NewReplacer(edits...).Replace(list.Commands[at])
	sh.printError(command + "\n")
	sh.history = list
	sh.record(command)
	sh.evaluate(command, "fc", sh.line)
	return sh.status
}

func (sh *shell) listCommands(list recall.List, first, last int, f flagSet) int {
	if len(list.Commands) == 0 {
		return 0
	} else if first < 0 || last < 0 {
		return sh.fail("history specification out of range")
	}
	var lines []string
	for i := min(first, last); i <= max(first, last); i++ {
		number := strconv.Itoa(list.First() + i)
		if f.has('n') {
			number = ""
		}
		lines = append(lines, number+"\t "+list.Commands[i]+"\n")
	}
	if f.has('r') || last < first {
		slices.Reverse(lines)
	}
	return sh.print(strings.Join(lines, ""))
}
