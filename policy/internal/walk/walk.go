// Package walk finds the commands and redirections that a line would run,
// without running any. It follows cd, variables, functions and wrappers as far
// as they can be known, and marks the rest as unknown.
package walk

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gsh/internal/parse"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

// Judge is told what the walk finds, in the order in which it would run.
type Judge interface {
	// Command gets a simple command: its wrappers, outermost first, then the program.
	Command(chain []*facts.Command)
	// Redirect gets a file that the shell opens. c has no arguments.
	Redirect(c *facts.Command, path string, op syntax.RedirOperator)
}

// Start is where a walk begins.
type Start struct {
	Place   *facts.Place
	Earlier *facts.History
	Judge   Judge
	Dir     string
	Env     []string
	Depth   facts.Depth
}

// Limits on work. What lies past them is left to the next checkpoint.
const (
	maxNesting = 40    // scripts and functions inside each other
	maxRepeats = 20000 // statements, after which loops are walked once and functions not at all
	maxValues  = 256   // rounds of a loop, and words of a brace expansion
	maxText    = 1 << 20
)

type walker struct {
	Start
	source    string
	functions map[string]function
	// lastPipe is the output of the newest <(...).
	lastPipe facts.Stream
	// thorough is set while expanding the words of a command that destroys its operands.
	thorough bool
	// printedNULs counts the outputs whose NULs became newlines. $(...) would drop them instead.
	printedNULs int
	// host is that of the statement being walked.
	host           facts.Host
	nesting, steps int
	calling        []string
	locals         []string
}

type function struct {
	body   *syntax.Stmt
	source string
}

// streams says what surrounds a statement.
type streams struct {
	input              facts.Stream
	inputFile          string
	fromPipe, toCaller bool
	bulk               bool
	host               facts.Host
}

// outcome holds the states after success and after failure, and what was printed.
type outcome struct {
	ok, failed state
	output     facts.Stream
}

func same(s state, output facts.Stream) outcome { return outcome{s, s, output} }

func (o outcome) either() state { return merge(o.ok, o.failed) }

// Line walks source, with args as $1 and on. After a syntax error, which it
// returns, it has still walked the statements before it.
func Line(start Start, source string, args []string) error {
	statements, err := parse.Script(source)
	w := walker{Start: start, source: source}
	w.list(statements, state{env: start.Env, dir: start.Dir, args: args}, streams{toCaller: true})
	return err
}

// Expanded is a command whose words are final.
type Expanded struct {
	Args               []string
	Path, Input        string
	FromPipe, ToCaller bool
}

// Command walks one expanded command.
func Command(start Start, command Expanded) {
	around := streams{fromPipe: command.FromPipe, toCaller: command.ToCaller}
	if command.Input != "" {
		around.input = facts.Text(command.Input)
	}
	w := walker{Start: start}
	w.run(invocation{args: command.Args, path: command.Path}, state{env: start.Env, dir: start.Dir}, around)
}

// script walks source text that a command hands to a shell.
func (w *walker) script(source string, s state, around streams) outcome {
	if w.nesting >= maxNesting || w.steps > 10*maxRepeats {
		s.forget()
		return same(s, nil)
	}
	outer := w.source
	w.source = hideMarks(source)
	w.nesting++
	statements, _ := parse.Script(w.source)
	result := w.list(statements, s, around)
	w.nesting--
	w.source = outer
	return result
}

func (w *walker) list(statements []*syntax.Stmt, s state, around streams) outcome {
	result := same(s, facts.Text(""))
	for i, statement := range statements {
		before := result.output
		if result = w.statement(statement, s, around); i > 0 {
			result.output = concat(before, result.output)
		}
		if _, chained := statement.Cmd.(*syntax.BinaryCmd); s.stopsOnError && !chained {
			s = result.ok
		} else {
			s = result.either()
		}
	}
	return result
}

func concat(a, b facts.Stream) facts.Stream {
	return func(thorough bool) string {
		first := a.Read(thorough)
		if len(first) > maxText {
			return argv.Unknown
		}
		return first + b.Read(thorough)
	}
}

func (w *walker) statement(statement *syntax.Stmt, s state, around streams) outcome {
	w.steps++
	w.host = around.host

	entry := s
	var files []string
	for _, redirection := range statement.Redirs {
		if file := w.redirect(redirection, &s, &around); file != "" {
			files = append(files, file)
		}
	}
	result := w.compound(statement.Cmd, s, around)
	if len(files) > 0 {
		w.noteDownloads(files, result.output, &s)
		result.output = facts.Text("")
	}
	if statement.Negated {
		result.ok, result.failed = result.failed, result.ok
	}
	if statement.Background {
		return same(entry, result.output)
	}
	return result
}

func (w *walker) compound(command syntax.Command, s state, around streams) outcome {
	switch command := command.(type) {
	case nil:
		return same(s, around.input)
	case *syntax.CallExpr:
		return w.simple(command, s, around)
	case *syntax.BinaryCmd:
		return w.binary(command, s, around)
	case *syntax.Block:
		return w.list(command.Stmts, s, around)
	case *syntax.Subshell:
		return same(s, w.list(command.Stmts, s, around).output)
	case *syntax.IfClause:
		return w.conditional(command, s, around)
	case *syntax.WhileClause:
		return w.while(command, s, around)
	case *syntax.ForClause:
		return w.forLoop(command, s, around)
	case *syntax.CaseClause:
		w.tested(command.Word, &s)
		w.text(command.Word, &s)
		after := s
		for _, item := range command.Items {
			after = merge(after, w.list(item.Stmts, s, around).either())
		}
		return same(after, nil)
	case *syntax.FuncDecl:
		if command.Name != nil {
			if w.functions == nil {
				w.functions = map[string]function{}
			}
			w.functions[command.Name.Value] = function{command.Body, w.source}
		}
	case *syntax.DeclClause:
		w.declare(command, &s)
	case *syntax.TimeClause:
		if command.Stmt != nil {
			return w.statement(command.Stmt, s, around)
		}
	case *syntax.CoprocClause:
		w.statement(command.Stmt, s, streams{host: around.host})
		s.unsetUnknown = true
	case *syntax.TestClause:
		w.tested(command, &s)
		w.sideEffects(command, &s)
		return afterFileTest(w.testWords(command.X, s), same(s, facts.Text("")))
	default:
		w.sideEffects(command, &s)
	}
	return same(s, facts.Text(""))
}

func (w *walker) binary(command *syntax.BinaryCmd, s state, around streams) outcome {
	switch command.Op {
	case syntax.AndStmt:
		x := w.statement(command.X, s, around)
		y := w.statement(command.Y, x.ok, around)
		return outcome{y.ok, merge(x.failed, y.failed), concat(x.output, y.output)}
	case syntax.OrStmt:
		x := w.statement(command.X, s, around)
		y := w.statement(command.Y, x.failed, around)
		return outcome{merge(x.ok, y.ok), y.failed, concat(x.output, facts.Text(argv.Unknown))}
	}
	left, right := around, around
	left.toCaller = false
	right.input, right.fromPipe = remembered(w.statement(command.X, s, left).output), true
	return same(s, w.statement(command.Y, s, right).output)
}

// remembered reads a stream at most once in each way.
func remembered(stream facts.Stream) facts.Stream {
	var texts [2]*string
	return func(thorough bool) string {
		slot := &texts[0]
		if thorough {
			slot = &texts[1]
		}
		if *slot == nil {
			*slot = new(stream.Read(thorough))
		}
		return **slot
	}
}

func (w *walker) conditional(clause *syntax.IfClause, s state, around streams) outcome {
	if len(clause.Cond) == 0 {
		return w.list(clause.Then, s, around)
	}
	condition := w.list(clause.Cond, s, around)
	taken, otherwise := w.list(clause.Then, condition.ok, around).either(), condition.failed
	if clause.Else != nil {
		otherwise = w.conditional(clause.Else, otherwise, around).either()
	}
	return same(merge(taken, otherwise), nil)
}

// while walks the first round, or one for each known line that `read` gets.
func (w *walker) while(clause *syntax.WhileClause, s state, around streams) outcome {
	rounds := []facts.Stream{around.input}
	if around.input != nil && len(clause.Cond) == 1 && isCallOf(clause.Cond[0], "read") {
		lines := splitLines(around.input.Read(destroys(clause)))
		if len(lines) > 0 && len(lines) <= maxValues {
			rounds, around.bulk = nil, true
			for _, line := range lines {
				rounds = append(rounds, facts.Text(line))
			}
		}
	}
	for _, around.input = range rounds {
		condition := w.list(clause.Cond, s, around)
		if clause.Until {
			condition.ok, condition.failed = condition.failed, condition.ok
		}
		around.input = nil
		if s = merge(condition.failed, w.list(clause.Do, condition.ok, around).either()); w.steps > maxRepeats {
			break
		}
	}
	return same(s, nil)
}

func (w *walker) forLoop(clause *syntax.ForClause, s state, around streams) outcome {
	loop, overWords := clause.Loop.(*syntax.WordIter)
	if !overWords {
		w.sideEffects(clause.Loop, &s)
		return same(merge(s, w.list(clause.Do, s, around).either()), nil)
	}
	values := s.args
	if loop.InPos.IsValid() {
		w.thorough = destroys(clause)
		values = w.fields(loop.Items, &s)
		w.thorough = false
	}
	if len(values) == 0 || len(values) > maxValues || clause.Select || w.steps > maxRepeats {
		values = []string{argv.Unknown}
	}
	for _, value := range values {
		s.set(loop.Name.Value, value)
		if s = merge(s, w.list(clause.Do, s, around).either()); w.steps > maxRepeats {
			break
		}
	}
	s.set(loop.Name.Value, argv.Unknown)
	return same(s, nil)
}

func (w *walker) callFunction(args []string, s state, around streams) outcome {
	name, f := args[0], w.functions[args[0]]
	if slices.Contains(w.calling, name) || w.nesting >= maxNesting || w.steps > maxRepeats {
		return same(s, nil)
	}
	if onlyMultiplies(name, f.body) {
		bomb := w.newCall(args, &s, around)
		bomb.Role = facts.ForkBomb
		w.Judge.Command([]*facts.Command{bomb})
	}
	inner, source, locals := s, w.source, w.locals
	inner.args = args[1:]
	w.source, w.locals, w.calling = f.source, nil, append(w.calling, name)
	w.nesting++
	result := w.statement(f.body, inner, around)
	w.nesting--
	after := result.either()
	after.args, after.doubt = s.args, s.doubt
	for _, local := range w.locals {
		after.put(local, s.lookup(local))
	}
	w.source, w.locals, w.calling = source, locals, w.calling[:len(w.calling)-1]
	return same(after, result.output)
}

// onlyMultiplies reports whether a function starts by piping itself into itself.
func onlyMultiplies(name string, body *syntax.Stmt) bool {
	block, ok := body.Cmd.(*syntax.Block)
	if !ok || len(block.Stmts) == 0 {
		return false
	}
	pipe, ok := block.Stmts[0].Cmd.(*syntax.BinaryCmd)
	return ok && pipe.Op == syntax.Pipe && isCallOf(pipe.X, name) && isCallOf(pipe.Y, name)
}

func isCallOf(statement *syntax.Stmt, name string) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && call.Args[0].Lit() == name
}

// destroyers are the programs for whose operands it is worth searching the disk.
const destroyers = "rm unlink shred truncate rimraf git"

func destroys(node syntax.Node) (found bool) {
	syntax.Walk(node, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && argv.In(call.Args[0].Lit(), destroyers) {
			found = true
		}
		return !found
	})
	return found
}

func splitLines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}
