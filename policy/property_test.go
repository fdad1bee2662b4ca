package policy

import (
	"math/rand/v2"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"gsh/internal/parse"
)

// refusedWords returns the refused samples that are one command of plain words.
func refusedWords(t *testing.T) (commands [][]string) {
	for _, s := range samples(t) {
		if !s.stop || strings.ContainsAny(s.source, "$`'\"\\|&;<>(){}*?[~#!↵") {
			continue
		}
		statements, _ := parse.Script(s.source)
		call, ok := statements[0].Cmd.(*syntax.CallExpr)
		if words := strings.Fields(s.source); ok && len(call.Assigns) == 0 && len(words) == len(call.Args) && !isShellOnly(words[0]) {
			commands = append(commands, words)
		}
	}
	if len(commands) < 200 {
		t.Fatalf("only %d samples are plain commands", len(commands))
	}
	return commands
}

// isShellOnly reports whether no wrapper could start the command.
func isShellOnly(word string) bool {
	return strings.Contains(" . source eval exec command builtin ", " "+word+" ")
}

func singleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func requoted(random *rand.Rand, words []string) string {
	var out []string
	for _, word := range words {
		at := random.IntN(len(word))
		if strings.Contains(word, "/tmp") {
			at = 0 // the fixture looks for this text
		}
		out = append(out, pick(random, word, "'"+word+"'", `"`+word+`"`, "$'"+word+"'", word[:at]+`\`+word[at:], word[:at]+`""`+word[at:]))
	}
	return strings.Join(out, pick(random, " ", "\t", " \\\n"))
}

func wrapped(random *rand.Rand, command string) string {
	for range random.IntN(3) {
		command = pick(random, "env ", "env A=1 ", "timeout 5 ", "timeout -k 1 5 ", "nice -n 5 ", "nohup ", "stdbuf -oL ", "/usr/bin/env -- ", "setsid ") + command
	}
	return pick(random, "", "command ", "exec ", "A=1 ", "time ") + command
}

func nested(random *rand.Rand, line string) string {
	for range random.IntN(4) {
		line = pick(random,
			"( "+line+" )", "{ "+line+"; }", "echo $( "+line+" )", `x="$( `+line+` )"`, "cat <( "+line+" )",
			"eval "+singleQuoted(line), "sh -c "+singleQuoted(line), "bash -ec "+singleQuoted(line), "bash <<< "+singleQuoted(line),
			"if true; then "+line+"; fi", "for x in 1 2; do "+line+"; done", "case a in a) "+line+";; esac", "until "+line+"; do :; done",
			"true && "+line, "false || "+line, "echo a; "+line, line+"; echo b", line+" | cat", "{ "+line+"; } >/dev/null 2>&1", "{ "+line+"; } & wait",
		)
	}
	return line
}

func TestDisguisesNeverAllow(t *testing.T) {
	p, random := shared.policy(Auto), rand.New(rand.NewPCG(1, 2))
	for _, words := range refusedWords(t) {
		for range 4 {
			line := nested(random, wrapped(random, requoted(random, words)))
			// These two rules are about what reaches the caller.
			if rule := shared.judge(t, p, strings.Join(words, " ")).Rule; !strings.HasSuffix(rule, "-output") && rule != "secret-print" {
				if shared.judge(t, p, line).Verdict == Allow {
					t.Errorf("allowed: %s", line)
				}
			}
		}
	}
}

func TestDataIsNeverRefused(t *testing.T) {
	p, random := shared.policy(Auto), rand.New(rand.NewPCG(3, 4))
	for _, s := range samples(t) {
		text := strings.ReplaceAll(s.source, "↵", "\n")
		data := singleQuoted(text)
		line := pick(random,
			"echo "+data, "git commit -m "+data, "grep -rn -e "+data+" src", "printf '%s\\n' "+data+" >> notes.md", "note="+data,
			"gh pr create --title x --body "+data, "cat > notes.md <<'END_OF_NOTE'\n"+text+"\nEND_OF_NOTE\ntrue", "python3 tool.py "+data,
		)
		shared.expect(t, p, Allow, nested(random, line))
	}
}
