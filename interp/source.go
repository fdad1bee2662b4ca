//go:build unix

package interp

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/parse"
	"gsh/interp/internal/files"
	"gsh/interp/internal/tree"
)

// parseAll parses source whole. alias may be nil.
func parseAll(source string, line int, alias func(string) (string, bool)) (all tree.List, err error) {
	reader := parse.NewReader(source, line)
	reader.Alias = alias
	for {
		chunk, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		list, _ := tree.Lower(chunk, true) // fails only without extglob
		all = append(all, list...)
	}
}

// aliasLookup returns nil when there are no aliases to expand.
func (sh *shell) aliasLookup() func(string) (string, bool) {
	if !sh.options[optExpandAliases] || len(sh.aliases.m) == 0 {
		return nil
	}
	return func(name string) (string, bool) {
		text, ok := sh.aliases.m[name]
		return text, ok
	}
}

// next parses one complete command.
func (sh *shell) next(reader *parse.Reader) (tree.List, error) {
	reader.Alias, reader.Posix, reader.Edit = sh.aliasLookup(), sh.options[optPosix], nil
	remembers := sh.options[optHistory] && sh.calls == 0 && !sh.interactive
	if remembers && sh.options[optHistexpand] {
		reader.Edit = func(line, pending string) string {
			sh.line = reader.Line - 1
			line, _ = sh.recall(strings.TrimSuffix(line, "\n"), pending)
			return line + "\n"
		}
	}
	chunk, err := reader.Next()
	if remembers {
		sh.record(strings.TrimSuffix(chunk.Text, "\n"))
	}
	if sh.options[optVerbose] && chunk.Text != "" {
		sh.printError(strings.TrimSuffix(chunk.Text, "\n") + "\n")
	}
	if err != nil {
		return nil, err
	}
	for _, document := range chunk.Unclosed {
		sh.printError(fmt.Sprintf("%swarning: here-document at line %d delimited by end-of-file (wanted `%s')\n",
			sh.location("", chunk.LineAt(document.End)), chunk.LineAt(document.Start), document.Delimiter))
	}
	return tree.Lower(chunk, sh.options[optExtglob])
}

// interpret runs commands as it reads them, and reports whether they all parsed.
func (sh *shell) interpret(reader *parse.Reader, last bool) bool {
	for ran := false; sh.flow == flowOn; {
		list, err := sh.next(reader)
		if errors.Is(err, io.EOF) {
			if !ran {
				sh.status = 0
			}
			break
		} else if err != nil {
			sh.syntaxError(err)
			if e, ok := errors.AsType[*parse.Error](err); !ok || !e.InList || sh.options[optPosix] || sh.options[optErrexit] {
				return false
			}
			sh.setStatus(1)
			ran = true
		}
		if len(list) == 0 {
			continue
		}
		ran = true
		if sh.subshells > 0 {
			sh.list(list, last && reader.Done())
		} else if caught := sh.protect(func() { sh.list(list, last && reader.Done()) }); caught.kind == discardLine || caught.kind == discardAll && sh.calls == 0 && !sh.proc.config.Invocation.HasCommand {
			sh.setStatus(caught.status)
		} else if caught.kind != 0 {
			panic(caught)
		}
		if sh.options[optOnecmd] && sh.calls == 0 && !sh.proc.config.Invocation.HasCommand {
			break
		}
	}
	return true
}

// protect is attempt, and puts back the counters that a jump leaves behind.
func (sh *shell) protect(work func()) jump {
	tolerant, loops, calls, depth, arithmetic, mark := sh.tolerant, sh.loops, sh.calls, sh.depth, sh.arithmeticDepth, len(sh.expiring)
	caught := attempt(work)
	if caught.kind != 0 {
		sh.tolerant, sh.loops, sh.calls, sh.depth, sh.arithmeticDepth, sh.flow = tolerant, loops, calls, depth, arithmetic, flowOn
		sh.expire(mark)
	}
	return caught
}

func (sh *shell) syntaxError(err error) {
	sh.setStatus(2)
	e, ok := errors.AsType[*parse.Error](err)
	if !ok {
		sh.warn("%v", err)
		return
	}
	prefix := sh.location(sh.origin, e.Line)
	detail := fmt.Sprintf(" (column %d: %s)\n", e.Column, e.Message)
	switch {
	case e.Header != "":
		sh.printError(prefix + "syntax error: " + e.Message + "\n" + prefix + "syntax error: `" + clip(e.Header) + "'\n")
	case e.Incomplete:
		// bash names the line where the input ends, or where a quote opens.
		detail = fmt.Sprintf(" (at %d:%d: %s)\n", e.Line, e.Column, e.Message)
		if !e.InQuotes() {
			prefix = sh.location(sh.origin, e.LastLine)
		}
		sh.printError(prefix + "syntax error: unexpected end of file" + detail)
	case e.Token != "":
		sh.printError(prefix + "syntax error near unexpected token `" + clip(e.Token) + "'" + detail)
	default:
		sh.printError(prefix + "syntax error" + detail)
	}
	if e.Text != "" && !sh.interactive {
		sh.printError(prefix + "`" + clip(e.Text) + "'\n")
	}
}

func clip(text string) string {
	if len(text) > 400 {
		return text[:400] + "..."
	}
	return text
}

// evaluate runs text in this shell, and reports whether it parsed.
func (sh *shell) evaluate(text, origin string, line int) bool {
	sh.enter()
	outerOrigin, outerLine, outerText := sh.origin, sh.line, sh.inText
	sh.origin, sh.inText = origin, cmp.Or(sh.inText, sh.here())
	sh.traceLevel++
	defer func() {
		sh.origin, sh.line, sh.inText = outerOrigin, outerLine, outerText
		sh.traceLevel--
		sh.calls--
	}()
	return sh.interpret(parse.NewReader(text, line), false)
}

func builtinEval(sh *shell, _ flagSet, args []string) int {
	if !sh.evaluate(strings.Join(args, " "), "eval", sh.line) {
		sh.builtin = "eval"
		return sh.misused(2)
	}
	return sh.status
}

func builtinSource(sh *shell, _ flagSet, args []string) int {
	if len(args) == 0 {
		sh.fail("filename argument required")
		return sh.misused(sh.usage())
	}
	name := args[0]
	if sh.forbidsPath(name) {
		return sh.fail("%s: restricted", name)
	}
	if !strings.Contains(name, "/") && sh.options[optSourcepath] {
		name = sh.findScript(name, unix.R_OK)
	}
	if sh.options[optPosix] && !strings.Contains(name, "/") {
		return sh.misused(sh.fail("%s: file not found", name))
	}
	text, err := sh.readScript(name)
	switch {
	case err == nil:
		return sh.source(name, text, args[1:])
	case errors.Is(err, errRefused):
		return statusRefused
	case errors.Is(err, unix.EISDIR):
		return sh.misused(sh.fail("%s: is a directory", name))
	case errors.Is(err, errBinary):
		sh.fail("%s: %v", name, err)
		return 126
	}
	if sh.warn("%s: %s", name, describe(err)); sh.options[optErrexit] && sh.tolerant == 0 {
		sh.exitHere(1)
	}
	return sh.misused(1)
}

var errBinary = errors.New("cannot execute binary file")

func (sh *shell) readScript(name string) (string, error) {
	file, err := sh.openGuarded(name, unix.O_RDONLY, true)
	if err != nil {
		return "", err
	}
	defer file.Release()
	data, err := file.ReadAll(parse.MaxSource)
	if errors.Is(err, files.ErrTooLarge) {
		err = errors.New("the script is larger than 128 MB (a limit of gsh)")
	} else if bytes.HasPrefix(data, []byte("\x7fELF")) {
		err = errBinary
	}
	return string(data), err
}

// isBinary is bash's test of whether a file can be a script.
func isBinary(text string) bool {
	line, _, _ := strings.Cut(text[:min(len(text), 80)], "\n")
	return strings.HasPrefix(text, "\x7fELF") || strings.Contains(line, "\x00")
}

func (sh *shell) source(name, text string, args []string) int {
	outerArgs := sh.args
	if len(args) > 0 {
		sh.args = args
	}
	sh.frames = append(sh.frames, frame{name: "source", source: name, line: sh.line, args: args})
	var hidden map[int]string
	if action, ok := sh.traps.m[trapDebug]; ok && !sh.options[optFunctrace] {
		hidden = map[int]string{trapDebug: action}
		sh.traps.remove(trapDebug)
	}
	defer sh.revealTraps(hidden)
	func() {
		sets := sh.argSets
		defer func() {
			sh.frames = sh.frames[:len(sh.frames)-1]
			// Outside functions, arguments that the file set itself stay.
			if len(args) > 0 && (sh.argSets == sets || sh.vars.FunctionDepth() > 0) {
				sh.args = outerArgs
			}
		}()
		sh.evaluate(text, "", 1)
	}()
	sh.returned()
	return sh.status
}
