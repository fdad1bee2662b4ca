package tree

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gsh/internal/parse"
)

// printer lays commands out as bash's declare -f does.
type printer struct {
	strings.Builder
	indent int
	// inFunction puts each statement on its own line.
	inFunction bool
	// documents wait for the end of the line.
	documents []*Redirect
	// afterDocument is set when the output ends with a here-document, after
	// which a semicolon would be an error.
	afterDocument bool
}

// String returns source that parses to the same statement, without its &.
func (s *Stmt) String() string {
	var p printer
	p.stmt(s)
	p.flush()
	return p.String()
}

// Header returns what bash shows as the current command: for a loop or a case,
// only its first words.
func (s *Stmt) Header() string {
	var p printer
	switch c := s.Command.(type) {
	case *For:
		c.header(&p)
	case *Case:
		p.write("case ", c.Subject.Text, " in ")
	default:
		return s.String()
	}
	return p.String()
}

// String returns the definition as declare -f prints it.
func (f *Function) String() string {
	var p printer
	p.write(f.Name, " () \n")
	f.body(&p)
	p.flush()
	return p.String()
}

// Exported returns the definition as it travels in the environment.
func (f *Function) Exported() string {
	var p printer
	p.write("() ")
	f.body(&p)
	p.flush()
	return p.String()
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.WriteString(text)
	}
	p.afterDocument = false
}

func (p *printer) flush() {
	for i, redirect := range p.documents {
		if i == 0 {
			p.write("\n")
		}
		delimiter, _ := parse.Delimiter(redirect.Target.Text)
		p.write(redirect.Document.Text, delimiter, "\n")
		p.afterDocument = true
	}
	p.documents = nil
}

func (p *printer) newline(text string) {
	p.flush()
	p.write("\n", strings.Repeat("    ", p.indent), text)
}

func (p *printer) semicolon(last *Stmt) {
	if p.flush(); !p.afterDocument && !last.Background {
		p.write(";")
	}
}

func (p *printer) list(list List) {
	for i, statement := range list {
		if i > 0 {
			if p.semicolon(list[i-1]); p.inFunction && !list[i-1].Background {
				p.newline("")
			} else {
				p.write(" ")
			}
		}
		if p.stmt(statement); statement.Background {
			p.write(" &")
		}
	}
}

// terminated prints a list with the semicolon that a keyword needs before it.
func (p *printer) terminated(list List) {
	if p.list(list); len(list) > 0 {
		p.semicolon(list[len(list)-1])
	}
}

func (p *printer) block(list List, closing string) {
	p.indent++
	p.newline("")
	p.terminated(list)
	p.indent--
	p.newline(closing)
}

func (p *printer) stmt(s *Stmt) {
	if s.Negated {
		p.write("! ")
	}
	before := p.Len()
	s.Command.print(p)
	p.redirects(s.Redirects, p.Len() > before)
}

func (p *printer) words(words []*Word, separator string) {
	for i, word := range words {
		if i > 0 {
			p.write(separator)
		}
		if word.Assign == nil || !word.Assign.IsList {
			p.write(word.Text)
			continue
		}
		p.write(word.Text[:len(word.Text)-len(word.Assign.Value.Text)], "(")
		for j, element := range word.Assign.List {
			if j > 0 {
				p.write(" ")
			}
			p.write(element.Word.Text)
		}
		p.write(")")
	}
}

func (p *printer) redirects(redirects []*Redirect, spaced bool) {
	for i, r := range redirects {
		if spaced || i > 0 {
			p.write(" ")
		}
		duplicates := r.Operator == syntax.DplIn || r.Operator == syntax.DplOut
		if r.Variable != "" {
			p.write("{", r.Variable, "}")
		} else if r.FD != defaultFD(r.Operator) || duplicates && strings.Trim(r.Target.Text, "0123456789-") == "" {
			p.write(strconv.Itoa(r.FD))
		}
		switch {
		case r.Document != nil:
			target := r.Target.Text
			if delimiter, quoted := parse.Delimiter(target); quoted && !strings.Contains(delimiter, "'") {
				target = "'" + delimiter + "'"
			}
			p.write(r.Operator.String(), target)
			p.documents = append(p.documents, r)
		case duplicates && r.Target.Text == "-":
			p.write(">&-")
		case duplicates:
			p.write(r.Operator.String(), r.Target.Text)
		default:
			p.write(r.Operator.String(), " ", r.Target.Text)
		}
	}
}

func (c *Simple) print(p *printer) {
	if p.words(c.Assigns, " "); len(c.Assigns) > 0 && len(c.Words) > 0 {
		p.write(" ")
	}
	p.words(c.Words, " ")
}

func (p *printer) connector(text string) {
	p.write(" ", text)
	p.flush()
	p.write(" ")
}

func (c *Pipeline) print(p *printer) {
	for i, stage := range c.Stages {
		if i > 0 {
			p.connector("|")
		}
		p.stmt(stage)
	}
}

func (c *AndOr) print(p *printer) {
	if p.stmt(c.Left); c.Or {
		p.connector("||")
	} else {
		p.connector("&&")
	}
	p.stmt(c.Right)
}

func (c *Group) print(p *printer) {
	if p.write("{ "); !p.inFunction {
		p.terminated(c.Body)
		p.write(" }")
		return
	}
	p.indent++
	p.newline("")
	p.list(c.Body)
	p.indent--
	p.newline("}")
}

func (c *Subshell) print(p *printer) {
	p.write("( ")
	p.list(c.Body)
	p.flush()
	p.write(" )")
}

func (c *If) print(p *printer) {
	p.write("if ")
	p.terminated(c.Condition)
	p.write(" then")
	if c.Else == nil {
		p.block(c.Then, "fi")
		return
	}
	p.block(c.Then, "else")
	p.block(c.Else, "fi")
}

func (c *While) print(p *printer) {
	if c.Until {
		p.write("until ")
	} else {
		p.write("while ")
	}
	p.terminated(c.Condition)
	p.write(" do")
	p.block(c.Body, "done")
}

func (c *For) header(p *printer) {
	if c.Select {
		p.write("select ", c.Name, " in ")
	} else {
		p.write("for ", c.Name, " in ")
	}
	p.words(c.Words, " ")
}

func (c *For) print(p *printer) {
	c.header(p)
	p.write(";")
	p.newline("do")
	p.block(c.Body, "done")
}

func (c *ArithFor) print(p *printer) {
	p.write("for ((", c.Init.Word.Text, "; ", c.Condition.Word.Text, "; ", c.Step.Word.Text, "))")
	p.newline("do")
	p.block(c.Body, "done")
}

func (c *Case) print(p *printer) {
	p.write("case ", c.Subject.Text, " in ")
	p.indent++
	for _, arm := range c.Arms {
		if p.newline(""); arm.Patterns[0].Text == "esac" {
			p.write("(")
		}
		p.words(arm.Patterns, " | ")
		p.write(")")
		if p.indent++; len(arm.Body) > 0 {
			p.newline("")
			p.list(arm.Body)
		} else {
			p.write("\n")
		}
		p.indent--
		p.newline(arm.End.String())
	}
	p.indent--
	p.newline("esac")
}

func (f *Function) print(p *printer) {
	p.write("function ", f.Name, " () ")
	p.newline("")
	f.body(p)
}

func (f *Function) body(p *printer) {
	outer := p.inFunction
	p.inFunction = true
	body := f.Body()
	if _, grouped := body.Command.(*Group); grouped {
		p.stmt(body)
	} else {
		(&Group{List{body}}).print(p)
	}
	p.inFunction = outer
}

func (c *ArithCommand) print(p *printer) { p.write("((", c.Expression.Word.Text, "))") }

func (t *Test) print(p *printer) {
	p.write("[[ ")
	t.inner(p)
	p.write(" ]]")
}

func (t *Test) inner(p *printer) {
	switch {
	case t.Right != nil:
		t.Left.inner(p)
		p.write(" ", t.Operator, " ")
		t.Right.inner(p)
	case t.Left != nil:
		p.write(t.Operator, " ")
		if t.Left.inner(p); t.Operator == "(" {
			p.write(" )")
		}
	case t.Y != nil:
		p.write(t.X.Text, " ", t.Operator, " ", t.Y.Text)
	default:
		p.write(t.Operator, " ", t.X.Text)
	}
}

func (c *Time) print(p *printer) {
	if p.write("time "); c.Posix {
		p.write("-p ")
	}
	if c.Stmt != nil {
		p.stmt(c.Stmt)
	}
}

func (c *Coproc) print(p *printer) {
	p.write("coproc ")
	if !c.Stmt.IsSimple() {
		p.write(c.Name, " ")
	}
	p.stmt(c.Stmt)
}
