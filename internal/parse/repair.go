package parse

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// reach is how far from an error the construct that caused it may extend.
	reach = 16 << 10
	// repairBudget bounds the bytes parsed over all attempts.
	repairBudget  = 64 << 20
	maxCandidates = 32
)

func (d *draft) overspent() bool { return d.spent > repairBudget+4*len(d.text) }

// repair looks for a mask that gets the parser past err.
func (d *draft) repair(err *Error) (statements []*syntax.Stmt, next *Error, ok bool) {
	if d.overspent() || err.offset >= len(d.text) {
		return nil, nil, false
	}
	if strings.HasPrefix(err.Message, "unclosed here-document") {
		return d.closeHereDocument(err)
	}
	text := d.text
	if d.lines != nil {
		text += d.lines.rest[:min(reach, len(d.lines.rest))]
	}
	text = text[:min(len(text), err.offset+reach)]
	if miscounted := checkLoopHeader(text, err.offset); miscounted != nil {
		return nil, miscounted, true
	}
	for _, m := range candidates(text, err) {
		// Two masks that overlap would otherwise undo each other without end.
		if slices.Contains(d.masks, m) {
			continue
		}
		for m.start+len(m.text) > len(d.text) && d.pull() {
		}
		d.masks = append(d.masks, m)
		statements, next = d.attempt()
		if next == nil || next.offset != err.offset || next.Message != err.Message {
			d.restoring = true
			return statements, next, true
		}
		d.masks = d.masks[:len(d.masks)-1]
	}
	return nil, nil, false
}

// candidates returns masks for the constructs around an error, innermost first.
func candidates(text string, err *Error) (masks []mask) {
	at := err.offset
	switch {
	case strings.HasPrefix(err.Message, "cannot negate a command multiple"):
		if second := strings.IndexByte(text[at+1:], '!'); second >= 0 {
			if second += at + 1; endsCommand(text, second+1) {
				return []mask{{start: second, text: ":"}}
			}
			return []mask{fill(at, second+1, "", ' ', "")}
		}
	case strings.HasPrefix(err.Message, "`!` cannot form") && endsCommand(text, at+1):
		return []mask{{start: at, text: ":"}}
	case strings.HasPrefix(err.Message, "expansions not allowed in heredoc"):
		if operator := strings.LastIndex(text[:at], "<<"); operator >= 0 {
			o := openerAt(text, operator)
			return []mask{fill(o.word, o.wordEnd, "", '_', "")}
		}
	case strings.HasSuffix(err.Message, "redirects before compound commands"):
		return maskDeclaration(text, at)
	case strings.HasPrefix(err.Message, "`!` can only") && strings.HasSuffix(text[:at], "time "):
		return []mask{{start: at - len("time "), text: "! time"}}
	case strings.HasPrefix(err.Message, "invalid var name"):
		if equals := strings.IndexByte(text[at:], '='); equals >= 0 {
			return []mask{fill(at, at+equals+1, "", hidden, "")}
		}
	case strings.HasPrefix(err.Message, "inline variables cannot"):
		end := max(at, AssignmentEnd(text, at))
		if open := strings.IndexAny(text[at:end], "[="); open >= 0 {
			return []mask{fill(at+open, end, "=", hidden, "")}
		}
	case strings.HasPrefix(err.Message, "invalid func name"):
		return []mask{fill(at, WordEnd(text, at), "", hidden, "")}
	}
	tried := 0
	for i := min(at+1, len(text)-1); i >= max(0, at-reach) && tried < 8*maxCandidates && len(masks) < maxCandidates; i-- {
		m, end := standIn(text, i)
		if end != 0 {
			tried++
		}
		if end >= at && m.text != "" {
			masks = append(masks, m)
		}
	}
	if open := strings.IndexByte(text[at:], '['); open > 0 && syntax.ValidName(text[at:at+open]) {
		if m, _ := standIn(text, at+open); m.text != "" {
			masks = append(masks, m)
		}
	}
	return masks
}

// standIn returns a mask for the construct that starts at i, and its end, or
// 0 if there is none. The end is -1 if the construct is not closed.
func standIn(text string, i int) (mask, int) {
	s := scanner{text: text, rough: true}
	rest := text[i:]
	switch {
	case strings.HasPrefix(rest, "$((") && !s.isArithmetic(i+1):
		inner := s.matching(i+2, '(', ')')
		if inner < 0 {
			return mask{}, -1
		}
		return mask{start: i + 2, text: " " + text[i+3:inner-1] + " "}, s.skip(i, false)
	case strings.HasPrefix(rest, "${"), strings.HasPrefix(rest, "$(("), strings.HasPrefix(rest, "$["), rest[0] == '`':
		end := s.skip(i, false)
		if end-i < len("$(:)") {
			return fill(i, end, "", hidden, ""), end
		}
		return fill(i, end, "$(:", ' ', ")"), end
	case strings.HasPrefix(rest, "((") && (i == 0 || text[i-1] != '$' && text[i-1] != '('):
		end := s.matching(i, '(', ')')
		switch {
		case strings.HasSuffix(strings.TrimRight(text[:i], " \t"), "for"):
			return fill(i, end, "((;;", ' ', "))"), end
		case strings.HasPrefix(rest, "(())"):
			return mask{start: i, text: "::::", stands: forArithmetic}, end
		case s.isArithmetic(i):
			return fill(i, end, "((0", ' ', "))"), end
		}
		m := fill(i, end, "(:", ' ', ")")
		m.stands = forSubshell
		return m, end
	case rest[0] == '[':
		element := startsElement(text, i)
		isTest := (strings.HasPrefix(rest, "[[") || strings.HasPrefix(rest, "[ ")) && (i == 0 || !IsNameByte(text[i-1]))
		if isTest && !element {
			break
		}
		end := s.matching(i, '[', ']')
		switch {
		case end > 0 && end < len(text) && (text[end] == '=' || text[end] == '+'):
			return fill(i, end, "", '_', ""), end + 1
		case element:
			return fill(i, end, "", hidden, ""), end
		}
		return fill(i, min(end, i+1), "", hidden, ""), end
	case strings.HasPrefix(rest, "=(") && takesLists(text[strings.LastIndexAny(text[:i], ";&|\n")+1:i]):
		end := s.matching(i+1, '(', ')')
		return fill(i+1, end, "", hidden, ""), end
	case strings.HasPrefix(rest, "()") && i > 0 && strings.IndexByte("?*+@!", text[i-1]) >= 0:
		return fill(i, i+2, "", hidden, ""), i + 2
	case strings.HasPrefix(rest, "=~ "):
		start := len(text) - len(strings.TrimLeft(rest[2:], " \t"))
		end := RegexEnd(text, start)
		return fill(start, end, "", hidden, ""), end
	case (i == 0 || isMeta(text[i-1])) && declarationName(rest) != "":
		// A function may have the name of a builtin that the parser takes for a keyword.
		after := SkipBlanks(text, i+len(declarationName(rest)))
		if strings.HasPrefix(text[after:], "(") {
			return fill(i, i+1, "", hidden, ""), after + 1
		}
	case strings.HasPrefix(rest, "let") && (i == 0 || isMeta(text[i-1])) && (len(rest) == 3 || isMeta(rest[3])):
		return fill(i, i+1, "", hidden, ""), i + strings.IndexByte(rest+"\n", '\n')
	}
	return mask{}, 0
}

// takesLists reports whether a command that starts so may have name=(...)
// among its arguments, beyond those that the parser knows.
func takesLists(command string) bool {
	name, _, _ := strings.Cut(strings.TrimLeft(skipRedirections(strings.TrimLeft(command, " \t({")), " \t"), " ")
	return name == "eval" || name == "alias" || name == "let" || declarationName(name) != ""
}

// declarationName returns the word that text starts with, if the parser reads
// the arguments of that builtin in a way of their own.
func declarationName(text string) string {
	for _, name := range [...]string{"declare", "typeset", "local", "export", "readonly", "nameref"} {
		if rest, ok := strings.CutPrefix(text, name); ok && (rest == "" || isMeta(rest[0])) {
			return name
		}
	}
	return ""
}

// maskDeclaration makes an ordinary command of a declaration that follows the
// redirections at text[at].
func maskDeclaration(text string, at int) []mask {
	rest := skipRedirections(text[at:])
	if declarationName(rest) == "" && rest[:WordEnd(rest, 0)] != "let" {
		return nil
	}
	return []mask{fill(len(text)-len(rest), len(text)-len(rest)+1, "", hidden, "")}
}

func skipRedirections(text string) string {
	for {
		operator := strings.TrimLeft(text, "0123456789")
		target := strings.TrimLeft(operator, "<>&|")
		if !strings.ContainsAny(operator[:len(operator)-len(target)], "<>") {
			return text
		}
		text = target[SkipBlanks(target, WordEnd(target, SkipBlanks(target, 0))):]
	}
}

func endsCommand(text string, i int) bool {
	i = SkipBlanks(text, i)
	return i == len(text) || text[i] == '\n' || text[i] == ';' || text[i] == '#'
}

// startsElement reports whether text[i] starts a word in the list of name=(...).
func startsElement(text string, i int) bool {
	open := strings.LastIndex(text[:i], "=(")
	for start, end := 0, open+len("=("); open >= 0 && start < i; {
		if start, end = NextElement(text, end); start == i {
			return true
		} else if start == end {
			break
		}
	}
	return false
}

// checkLoopHeader returns the error for a for (( )) around text[at] that has the
// wrong number of parts, which no mask may hide.
func checkLoopHeader(text string, at int) *Error {
	s := scanner{text: text, rough: true}
	for before := text[:min(len(text), at+len("(("))]; ; {
		open := strings.LastIndex(before, "((")
		if open < max(0, at-reach) {
			return nil
		}
		if before = text[:open+1]; !strings.HasSuffix(strings.TrimRight(text[:open], " \t"), "for") {
			continue
		}
		end, semicolons := s.matching(open, '(', ')'), 0
		for i := open; i >= 0 && i < end; i = s.skip(i, false) {
			if text[i] == ';' {
				semicolons++
			}
		}
		if end < at || semicolons == 2 {
			return nil
		}
		problem := &Error{offset: open, Message: "arithmetic expression required", Header: text[open:end], final: true}
		if semicolons > 2 {
			problem.Message = "`;' unexpected"
		}
		return problem
	}
}

// fill masks text[start:end], or returns no mask if there is no room.
func fill(start, end int, prefix string, filler byte, suffix string) mask {
	room := end - start - len(prefix) - len(suffix)
	if room < 0 {
		return mask{}
	}
	return mask{start: start, text: prefix + strings.Repeat(string(filler), room) + suffix}
}
