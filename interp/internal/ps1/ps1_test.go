package ps1

import "testing"

func TestDecode(t *testing.T) {
	usual := Facts{Shell: "/bin/bash", Version: "5.2.15(1)-release", Dir: "/home/a/source/gsh", Home: "/home/a", Jobs: 2, HistoryNumber: 7, CommandNumber: 3}
	for _, test := range []struct {
		prompt, want string
		facts        Facts
	}{
		{`\s-\v \V \w \W \j \! \#`, "bash-5.2 5.2.15 ~/source/gsh gsh 2 7 3", usual},
		{`\[\e[1m\]\101\n\\ \z \1x \D{%%}\`, "\x1b[1mA\n\\ \\z \\1x %\\", usual},
		{`\[x\]`, "\x01x\x02", Facts{Marks: true}},
		{`\w \W`, "~ ~", Facts{Dir: "/home/a", Home: "/home/a"}},
		{`\w`, "/home/ab", Facts{Dir: "/home/ab", Home: "/home/a"}},
		{`\w \W`, "/ /", Facts{Dir: "/", Home: "/"}},
		{`\w`, "~/.../gsh", Facts{Dir: usual.Dir, Home: usual.Home, DirTrim: 1}},
		{`\W`, "\\$(x)\\`y\\`", Facts{Dir: "/$(x)`y`", Expanded: true}},
		{`\W`, `\x1b[2J`, Facts{Dir: "/\x1b[2J"}},
	} {
		if got := Decode(test.prompt, test.facts); got != test.want {
			t.Errorf("%s: got %q, want %q", test.prompt, got, test.want)
		}
	}
}
