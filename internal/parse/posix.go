package parse

import "strings"

// quoteApostrophes rewrites the apostrophes in "${name:-word}" and the like,
// which in POSIX mode are ordinary characters, as "'". pending is the command
// before the line.
func quoteApostrophes(line, pending string) string {
	for at := 0; strings.IndexByte(line[at:], '\'') >= 0; {
		next := strings.Index(line[at:], "${")
		if next < 0 {
			break
		}
		dollar := at + next
		for at = dollar + len("${"); at < len(line) && IsNameByte(line[at]); {
			at++
		}
		operator := strings.TrimPrefix(line[at:], ":")
		if operator == "" || strings.IndexByte("-=?+", operator[0]) < 0 {
			continue
		}
		word, end, differs := requote(line, at)
		if !differs {
			continue
		}
		if open := problemIn(pending + line[:dollar]); open != nil && open.openQuote() == `"` {
			line = line[:at] + word + line[end:]
		}
	}
	return line
}

// requote returns line[start:end], up to the closing brace, with its apostrophes
// quoted, and whether taking them for quotes would end it elsewhere.
func requote(line string, start int) (word string, end int, differs bool) {
	s := scanner{text: line, rough: true}
	var out strings.Builder
	for end = start; end < len(line) && line[end] != '}'; {
		if line[end] == '\'' {
			out.WriteString(`"'"`)
			end++
			continue
		}
		next := s.skip(end, false)
		if next < 0 {
			next = len(line)
		}
		out.WriteString(line[end:next])
		end = next
	}
	return out.String(), end, end < len(line) && out.Len() != end-start && s.until(start, '}', false) != end+1
}
