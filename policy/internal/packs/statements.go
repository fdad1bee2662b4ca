package packs

import (
	"strings"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/intent"
)

// sqlNames are the flags, subcommands and fields that hold a statement.
const sqlNames = "sql sqls query statement statements ddl cql execute exec command shell"

// socketTools pass their input on to a server as it is.
const socketTools = "nc ncat socat telnet"

// judgeStatements judges what a tool is told to run in a language of its own: SQL, or commands such as "rm -r site".
func judgeStatements(c *facts.Command, words []string) Hit {
	for _, script := range scriptsIn(c, words) {
		if verb := destructiveScript(script); verb != "" {
			return Hit{Rule: &databaseDrop, Reason: verb + destroysData, Specificity: 2*len(c.Args) - 1}
		}
		if strings.HasPrefix(script, "mutation") {
			if action := intent.OfMutation(script); action.Effect >= intent.Disrupts {
				return removalHit(c, action)
			}
		}
	}
	if !hasOwnShell(c, words) {
		return Hit{}
	}
	script := strings.Join(append(argv.Parse(words, "-c -e").Values("-c -e"), c.Input.Read(false)), "\n")
	for line := range strings.FieldsFuncSeq(script, func(r rune) bool { return r == '\n' || r == ';' }) {
		line = strings.TrimSpace(line)
		fields := strings.Fields(strings.TrimPrefix(line, "update ")) // as in nsupdate's "update delete"
		action := intent.Of(fields[:min(1, len(fields))], intent.Unknown)
		if len(fields) > 1 && strings.EqualFold(fields[1], "from") { // SQL's DELETE has been judged by its condition
			continue
		}
		isProse := len(line) > 1 && 'A' <= line[0] && line[0] <= 'Z' && line[1] >= 'a'
		if !isProse && (action.Effect == intent.Removes || action.Effect == intent.Disrupts && action.Verb != "quit" && argv.In(c.Program, socketTools)) {
			return removalHit(c, action)
		}
	}
	return Hit{}
}

// hasOwnShell reports whether a tool reads commands, one to a line.
func hasOwnShell(c *facts.Command, words []string) bool {
	return argv.In(c.Program, socketTools+" nsupdate ftp sftp lftp smbclient") || argv.Like(c.Program, "*cli *cli.sh *shell") ||
		argv.In(argv.At(words, 0), "shell sql repl console")
}

// scriptsIn returns the arguments, and the input, that may hold SQL or GraphQL.
func scriptsIn(c *facts.Command, words []string) (scripts []string) {
	isSQLClient := strings.Contains(c.Program, "sql") && !argv.Like(c.Program, "*fluff *fmt *format* *lint*")
	if isSQLClient || hasOwnShell(c, words) && !argv.Like(c.Program, "*cli") {
		scripts = append(scripts, c.Input.Read(false))
	}
	for i, word := range words {
		introducer, text := argv.At(words, i-1), word
		if argv.IsFlag(word) {
			introducer, text, _ = strings.Cut(word, "=")
		}
		if !strings.Contains(text, " ") {
			continue
		}
		followsSubcommand := !argv.IsFlag(introducer) && argv.AnyIn(words[:min(i, 4)], sqlNames)
		if isSQLClient || followsSubcommand || strings.HasPrefix(text, "mutation") || argv.In(introducer, "-e -c -q -Q") || argv.AnyIn(intent.Tokens(introducer), sqlNames) {
			scripts = append(scripts, text)
		}
	}
	return scripts
}
