package parse

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// bash ends some here-documents at lines that the parser passes over: EOF) in a
// substitution, a delimiter split by a backslash-newline, and others. So the
// draft looks at each line before the parser gets it. For such a line it masks
// both the delimiter and the line with standInDelimiter, and starts again.

const standInDelimiter = "\x02"

// maxOpeners bounds the << that are followed at once. Most are no here-documents.
const maxOpeners = 16

var errRemasked = errors.New("a here-document has been masked")

// opener is a << that may start a here-document.
type opener struct {
	// at is the offset of the operator, and word and wordEnd bound the delimiter.
	at, word, wordEnd  int
	delimiter          string
	quoted, stripsTabs bool
}

// Unclosed is a here-document without a last line of its own, of which bash warns.
type Unclosed struct {
	Delimiter string
	// Start is the offset of its operator, and End that of its last byte.
	Start, End int
}

// openerAt reads the operator at text[at], and the word after it.
func openerAt(text string, at int) opener {
	o := opener{at: at, stripsTabs: strings.HasPrefix(text[at:], "<<-")}
	if o.word = at + len("<<"); o.stripsTabs {
		o.word++
	}
	o.word = SkipBlanks(text, o.word)
	o.wordEnd = scanner{text: text[:min(len(text), o.word+256)], rough: true}.wordEnd(o.word)
	o.delimiter, o.quoted = Delimiter(text[o.word:o.wordEnd])
	return o
}

// misread reports whether the parser takes the delimiter for something else.
func (o opener) misread(text string) bool {
	word := text[o.word:o.wordEnd]
	wholly := strings.IndexByte(`'"\`, word[0]) >= 0 && !strings.ContainsAny(o.delimiter, `'"\`) && (word[0] == '\\' || word[0] == word[len(word)-1])
	return o.quoted && !wholly || word[0] != '\'' && strings.ContainsAny(word, "$`") || o.stripsTabs && strings.HasPrefix(o.delimiter, "\t")
}

// survey looks at the lines that start before limit. It returns where the parser
// has to stop, so that it has read all before a line that needs a mask.
func (d *draft) survey(limit int) (stop int, err error) {
	for d.surveyed < limit && !d.probing {
		start := d.surveyed
		if len(d.openers) == 0 {
			// Only a line with an operator matters.
			next := strings.Index(d.text[start:min(limit+1, len(d.text))], "<<")
			if next < 0 {
				d.surveyed = limit
				break
			}
			start += next
		}
		end := start + strings.IndexByte(d.text[start:], '\n')
		if end < start {
			end = len(d.text)
		}
		for i := 0; i < len(d.openers); i++ {
			o := d.openers[i]
			ends, last, regular := d.endsDocument(o, start, end)
			switch {
			case !ends:
				continue
			case regular:
			case d.fed < start:
				return start, nil
			case d.maskDocument(o, last, end):
				return 0, errRemasked
			case last.parenthesis:
				continue
			}
			d.openers = slices.Delete(d.openers, i, i+1)
			break
		}
		d.findOpeners(start, end)
		d.surveyed = min(end+1, len(d.text))
	}
	return limit, nil
}

func (d *draft) findOpeners(start, end int) {
	for at := start; ; at += len("<<") {
		next := strings.Index(d.text[at:end], "<<")
		if next < 0 {
			return
		}
		if at += next; strings.HasPrefix(d.text[at:], "<<<") {
			at++
		} else if o := openerAt(d.text, at); o.wordEnd > o.word && !slices.Contains(d.masked, at) {
			d.openers = append(d.openers[max(0, len(d.openers)+1-maxOpeners):], o)
		}
	}
}

// lastLine is where a here-document's delimiter stands again.
type lastLine struct {
	start int
	// parenthesis is set when the line goes on, and closes a substitution.
	parenthesis bool
}

// endsDocument reports whether the line text[start:end] ends o's document, and
// whether the parser would see that by itself.
func (d *draft) endsDocument(o opener, start, end int) (ends bool, last lastLine, regular bool) {
	line, last := d.text[start:end], lastLine{start: start}
	for !o.quoted && len(line) <= len(o.delimiter) && last.start > o.wordEnd+2 && strings.HasSuffix(d.text[:last.start], "\\\n") {
		previous := strings.LastIndexByte(d.text[:last.start-1], '\n') + 1
		if previous <= o.at || !Continues(d.text[previous:last.start-1]) {
			break
		}
		line, last.start = d.text[previous:last.start-2]+line, previous
	}
	joined := last.start != start
	if o.stripsTabs && line != o.delimiter {
		if line = strings.TrimLeft(line, "\t"); !joined {
			last.start = end - len(line)
		}
	}
	rest, starts := strings.CutPrefix(line, o.delimiter)
	switch {
	case !starts:
		return false, last, false
	case rest == "":
		return true, last, !joined && !o.misread(d.text)
	}
	last.parenthesis = true
	return !joined && o.delimiter != "" && strings.HasPrefix(strings.TrimLeft(rest, " \t"), ")"), last, false
}

// Continues reports whether a line ends in a backslash that is not itself escaped.
func Continues(line string) bool { return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 }

// maskDocument makes the parser end a here-document at last, if o is really one
// and is open there. end is the end of the line.
func (d *draft) maskDocument(o opener, last lastLine, end int) bool {
	word := standInDelimiter
	if o.quoted {
		word = `\` + word
	}
	wordMask := fill(o.word, o.wordEnd, word, ' ', "")
	lineStart := strings.LastIndexByte(d.text[:last.start], '\n') + 1
	problem := d.probe(lineStart, "", wordMask)
	isOpen := problem != nil && strings.HasPrefix(problem.Message, "unclosed here-document") && problem.offset <= o.at &&
		!strings.Contains(d.text[problem.offset:o.at], "<<")
	if !isOpen || last.start == end {
		return false
	}
	if last.parenthesis {
		problem = d.probe(lineStart, standInDelimiter+"\n", wordMask)
		if inSubstitution := problem == nil && d.inParens || problem != nil && problem.opensSubstitution(); !inSubstitution {
			return false
		}
		end = last.start + len(o.delimiter)
		d.unclosed = append(d.unclosed, Unclosed{o.delimiter, o.at, end})
	}
	lineMask := fill(last.start, end, standInDelimiter+"\n", ' ', "")
	switch {
	case lineMask.text != "":
	case !last.parenthesis:
		lineMask = mask{start: last.start, text: standInDelimiter}
	case d.text[end] != ')':
		lineMask = mask{start: last.start, text: standInDelimiter + "\n"}
	default:
		// A delimiter of one letter leaves no room for the newline, so the line before gives some.
		lineMask = mask{start: last.start - 2, text: "\n" + standInDelimiter + "\n"}
		if d.text[last.start-2] == '\n' || last.start-2 < o.wordEnd {
			lineMask = mask{start: last.start - 1, text: standInDelimiter + "\n"}
		}
	}
	d.masks, d.masked = append(d.masks, wordMask, lineMask), append(d.masked, o.at)
	return true
}

// probe parses the text up to end, followed by tail, and returns the error.
func (d *draft) probe(end int, tail string, extra mask) *Error {
	if d.overspent() {
		return nil
	}
	trial := draft{text: d.text[:end], tail: tail, masks: append(slices.Clip(d.masks), extra), parser: newParser(), probing: true}
	_, problem := trial.attempt()
	d.spent += trial.spent
	return problem
}

func (d *draft) closeHereDocument(err *Error) (statements []*syntax.Stmt, next *Error, ok bool) {
	at := strings.Index(d.text[err.offset:], "<<")
	if at < 0 || strings.Count(d.tail, "\n") > maxOpeners {
		return nil, nil, false
	}
	o := openerAt(d.text, err.offset+at)
	d.unclosed = append(d.unclosed, Unclosed{o.delimiter, o.at, len(d.text) - 1})
	if d.tail == "" && !strings.HasSuffix(d.text, "\n") {
		d.tail = "\n"
	}
	if o.misread(d.text) {
		o.delimiter = standInDelimiter
		d.masks = append(d.masks, fill(o.word, o.wordEnd, o.delimiter, ' ', ""))
	}
	d.tail += o.delimiter + "\n"
	d.restoring = true
	statements, next = d.attempt()
	return statements, next, true
}
