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

// repair looks for a mask that gets the parser past err.
func (d *draft) repair(err *Error) (statements []*syntax.Stmt, next *Error, ok bool) {
	if d.spent > repairBudget+4*len(d.text) || err.offset >= len(d.text) {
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

func (d *draft) closeHereDocument(err *Error) (statements []*syntax.Stmt, next *Error, ok bool) {
	_, after, found := strings.Cut(d.text[err.offset:], "<<")
	if !found || len(d.unclosed) > 16 {
		return nil, nil, false
	}
	after = strings.TrimLeft(strings.TrimPrefix(after, "-"), " \t")
	delimiter, _ := Delimiter(after[:WordEnd(after, 0)])
	d.unclosed = append(d.unclosed, delimiter)
	if d.tail == "" && !strings.HasSuffix(d.text, "\n") {
		d.tail = "\n"
	}
	d.tail += delimiter + "\n"
	d.restoring = true
	statements, next = d.attempt()
	return statements, next, true
}

// candidates returns masks for the constructs around an error, innermost first.
func candidates(text string, err *Error) (masks []mask) {
	at := err.offset
	switch {
	case strings.HasPrefix(err.Message, "cannot negate a command multiple"):
		if second := strings.IndexByte(text[at+1:], '!'); second >= 0 {
			return []mask{fill(at, at+second+2, "", ' ', "")}
		}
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
		case s.isArithmetic(i):
			return fill(i, end, "((0", ' ', "))"), end
		}
		m := fill(i, end, "(:", ' ', ")")
		m.subshell = true
		return m, end
	case rest[0] == '[' && !strings.HasPrefix(rest, "[[") && !strings.HasPrefix(rest, "[ ") || rest[0] == '[' && i > 0 && isNameByte(text[i-1]):
		end := s.matching(i, '[', ']')
		if end > 0 && end < len(text) && (text[end] == '=' || text[end] == '+') {
			return fill(i, end, "", '_', ""), end + 1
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
	case strings.HasPrefix(rest, "let") && (i == 0 || isMeta(text[i-1])) && (len(rest) == 3 || isMeta(rest[3])):
		return fill(i, i+1, "", hidden, ""), i + strings.IndexByte(rest+"\n", '\n')
	}
	return mask{}, 0
}

// takesLists reports whether a command that starts so may have name=(...)
// among its arguments, beyond those that the parser knows.
func takesLists(command string) bool {
	name, _, _ := strings.Cut(strings.TrimLeft(command, " \t({"), " ")
	return name == "eval" || name == "alias" || name == "let"
}

// fill masks text[start:end], or returns no mask if there is no room.
func fill(start, end int, prefix string, filler byte, suffix string) mask {
	room := end - start - len(prefix) - len(suffix)
	if room < 0 {
		return mask{}
	}
	return mask{start: start, text: prefix + strings.Repeat(string(filler), room) + suffix}
}
