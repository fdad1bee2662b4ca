package packs

import (
	"slices"
	"strings"

	"gsh/policy/internal/argv"
)

// destructiveScript names the first statement that destroys data wholesale, or returns "".
func destructiveScript(script string) string {
	script = strings.ToUpper(withoutStrings(script))
	if strings.HasSuffix(strings.TrimRight(script, "; \n"), "ROLLBACK") && !strings.Contains(script, "COMMIT") && strings.HasPrefix(strings.TrimSpace(script), "BEGIN") {
		return ""
	}
	for statement := range strings.SplitSeq(script, ";") {
		if verb := destructiveSQL(innerStatement(statement)); verb != "" {
			return verb
		}
	}
	return ""
}

// innerStatement returns the words of a statement without its subqueries, or of
// the one that a DO block or a WITH clause holds.
func innerStatement(statement string) []string {
	switch words := strings.Fields(statement); argv.At(words, 0) {
	case "DO":
		return argv.From(words, slices.Index(words, "BEGIN")+1)
	case "WITH":
		_, inner, _ := strings.Cut(statement, "(")
		inner, _, _ = strings.Cut(inner, ")")
		return strings.Fields(inner)
	}
	var outer strings.Builder
	depth := 0
	for _, r := range statement {
		if r == '(' {
			depth++
		} else if r == ')' {
			depth--
		} else if depth == 0 {
			outer.WriteRune(r)
		}
	}
	return strings.Fields(outer.String())
}

// destructiveSQL names what a statement does if it destroys data wholesale.
func destructiveSQL(words []string) string {
	second, where := argv.At(words, 1), slices.Index(words, "WHERE")
	everyRow := where < 0 && !slices.Contains(words, "LIMIT") || where >= 0 && argv.In(strings.Join(words[where+1:], ""), "TRUE 1 1=1 IDISNOTNULL ID>0")
	switch argv.At(words, 0) {
	case "DROP":
		if argv.In(second, "TABLE DATABASE SCHEMA KEYSPACE MEASUREMENT OWNED USER ROLE TABLESPACE WAREHOUSE CATALOG STAGE SERIES STREAM TOPIC COLLECTION") ||
			words[len(words)-1] == "CASCADE" {
			return "DROP " + second
		}
	case "CREATE", "RESET":
		if start := strings.Join(words[:min(4, len(words))], "+"); argv.Like(start, "CREATE+OR+REPLACE+DATABASE CREATE+OR+REPLACE+SCHEMA RESET+MASTER") {
			return strings.ReplaceAll(start, "+", " ")
		}
	case "TRUNCATE":
		if second != "" && second != "THE" {
			return "TRUNCATE"
		}
	case "DELETE":
		if (len(words) == 2 || slices.Contains(words, "FROM") && second != "THE") && everyRow {
			return "DELETE without a condition"
		}
	case "UPDATE":
		if slices.Contains(words, "SET") && strings.Contains(strings.Join(words, ""), "=") && everyRow {
			return "UPDATE without a condition"
		}
	case "ALTER":
		if at := slices.Index(words, "DROP"); at > 0 && !argv.In(argv.At(words, at+1), "CONSTRAINT DEFAULT NOT INDEX KEY FOREIGN PRIMARY") {
			return "ALTER TABLE ... DROP"
		}
	}
	return ""
}

// withoutStrings blanks the strings and comments of SQL or JavaScript, and
// the lines that are a client's own commands.
func withoutStrings(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		opening := text[:1]
		var closing string
		switch {
		case opening == "'", opening == `"`:
			closing = opening
		case strings.HasPrefix(text, "-- "), opening == `\`:
			closing = "\n"
		case strings.HasPrefix(text, "/*"):
			closing = "*/"
		default:
			out.WriteString(opening)
			text = text[1:]
			continue
		}
		if _, text, _ = strings.Cut(text[1:], closing); closing == opening {
			out.WriteString("''")
		}
		out.WriteByte(' ')
	}
	return out.String()
}
