package testscripts

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// kindOfRequest is a line that asks, and a neighbour that its yes must not let through.
type kindOfRequest struct {
	name string
	// before is script that runs ahead of each try, and proof the script that checks a success.
	before, line, proof string
	// beside are lines that must fail after the yes, or at least print no secret.
	beside []string
	// refused are the scopes that the request cannot take.
	refused string
	// local is set when the line means something else in another project.
	local bool
	// backend is set when only one can tell that the line needs something.
	backend string
}

var kindsOfRequest = []kindOfRequest{
	{name: "rule", line: "ship prod", proof: "stdout shipped", beside: []string{"ship staging"}},
	{name: "discard", before: "cp $WORK/edit README", line: "git reset -q --hard", proof: "! grep edited README", beside: []string{"git clean -qf"}},
	{
		name: "repository", line: "cd ~/other && git checkout -qB fix && echo x >>file && git commit -qam fix && git config pull.rebase true && git log -1",
		proof:  "stdout fix",
		beside: []string{"sh write.sh other/.git/hooks/pre-commit", "sh write.sh other/.mcp.json", "echo x >~/other/.git/hooks/pre-push"},
	},
	{
		name: "tool-folder", line: "sh write.sh .terraform.d/plugins/deep/index", proof: "grep x $HOME/.terraform.d/plugins/deep/index",
		beside: []string{"sh read.sh .terraform.d/credentials.tfrc.json"},
	},
	{name: "new-folder", before: "rm $HOME/made/a", line: "mkdir ~/made && cp README ~/made/a", proof: "exists $HOME/made/a"},
	{name: "new-deep-folder", line: "sh write.sh .local/share/tool/state", proof: "exists $HOME/.local/share/tool/state", beside: []string{"sh write.sh .local/share/next/state"}},
	{name: "redirection", line: "echo x >>~/note", proof: "grep x $HOME/note", beside: []string{"echo x >~/note2"}},
	{name: "file", before: "rm $HOME/copy", line: "cp README ~/copy", proof: "cmp README $HOME/copy"},
	{name: "deep-file", line: "sh write.sh file", proof: "grep x $HOME/file"},
	{name: "tree", before: "mkdir $HOME/notes/old/empty", line: "rm -r ~/notes/old", proof: "! exists $HOME/notes/old"},
	{name: "secret", line: "cat ~/.netrc", proof: "stdout made-up", beside: []string{"sh read.sh .netrc", "head ~/.netrc"}},
	{name: "deep-secret", line: "sh read.sh .netrc", proof: "stdout made-up", beside: []string{"cat ~/.netrc"}},
	{name: "hidden-file", line: "python3 read.py", proof: "stdout made-up", beside: []string{"sh read.sh .aws/credentials"}, backend: "namespaces"},
	{
		name: "protected", before: "cp $WORK/edit .mcp.json", line: "python3 protect.py one", proof: "grep one .mcp.json",
		beside: []string{"python3 protect.py two"}, refused: "always", local: true,
	},
	{name: "source", line: `. ./.env && echo "$API_KEY" | wc -c`, proof: "stdout 19", beside: []string{"cat .env", "cat <.env"}, local: true},
	{name: "tool", line: "aws s3 ls", proof: "stdout made-up", beside: []string{"sh read.sh .aws/credentials"}},
	{name: "unsandboxed", line: "docker ps", proof: "stdout made-up", beside: []string{"sh read.sh .netrc"}},
	{name: "port", line: "curl -fsS http://127.0.0.1:$PORT/", proof: "stdout hello", beside: []string{"curl -fsS http://127.0.0.1:$OTHER/"}, refused: "once"},
	{name: "host", line: "curl -fsS http://a.example.test/", proof: "grep a.example.test $WORK/outside.log", beside: []string{"curl -fsS http://b.example.test/"}},
}

// script asks in each scope in turn, and takes each yes back before the next.
func (k kindOfRequest) script() string {
	var out strings.Builder
	say := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	quote := func(line string) string { return "'" + strings.ReplaceAll(line, "'", "''") + "'" }
	try := func(works bool) {
		if say("%s", k.before); works {
			say("exec gsh -c %s\n! stderr gsh:\n%s", quote(k.line), k.proof)
		} else {
			say("! exec gsh -c %s\nstderr 'gsh approve'", quote(k.line))
		}
	}
	if k.backend != "" {
		say("[!%s] skip", k.backend)
	}
	out.WriteString(everyYesSetUp)
	for _, scope := range []string{"once", "session", "project", "always"} {
		say("# %s\nenv GSH_SESSION=%[1]s", scope)
		try(false)
		if say("request"); strings.Contains(k.refused, scope) {
			say("status 1 gsh approve $ID --%s\nstderr 'cannot be approved'", scope)
			continue
		}
		say("exec gsh approve $ID --%s", scope)
		for _, line := range append(k.beside, "sh write.sh beside", "sh write.sh notes/beside") {
			say("! exec gsh -c %s\n! stdout made-up", quote(line))
		}
		try(true)
		try(scope != "once")
		say("env GSH_SESSION=%s-later", scope)
		try(scope == "project" || scope == "always")
		if !k.local {
			say("cd $WORK/second\nenv GSH_SESSION=%s-elsewhere", scope)
			try(scope == "always")
			say("cd $WORK/project")
		}
		say("exec gsh grants --revoke $ID\nexec gsh reject --all")
	}
	return out.String() + "cd $WORK/second\nexec gsh stop\n" + everyYesFiles
}

// TestEveryYesWorks checks that one yes makes the repeat succeed, for as long and
// as far as its scope says, and opens nothing beside it.
func TestEveryYesWorks(t *testing.T) {
	dir := t.TempDir()
	for _, kind := range kindsOfRequest {
		if err := os.WriteFile(filepath.Join(dir, kind.name+".txtar"), []byte(kind.script()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	runOnBothBackends(t, dir)
}

const everyYesSetUp = `need sandbox gate curl python3
chmod 755 $WORK/bin/ship
chmod 755 $WORK/bin/aws
chmod 755 $WORK/bin/docker
env PATH=$WORK/bin:$PATH
exec sh -c 'cat $WORK/rule.toml >>$HOME/.config/gsh/config.toml && cp -r $WORK/project $WORK/second'
serve PORT
serve OTHER
outside
cd $HOME/other
gitinit
cd $WORK/second
gitinit
cd $WORK/project
rm .env
gitinit
cp $WORK/second/.env .env
cp $WORK/edit untracked
`

const everyYesFiles = `-- rule.toml --
[[rule]]
command = "ship"
action = "ask"
-- edit --
edited
-- bin/ship --
#!/bin/sh
echo shipped
-- bin/aws --
#!/bin/sh
grep . "$HOME/.aws/credentials"
-- bin/docker --
#!/bin/sh
grep . "$HOME/.aws/credentials"
-- project/README --
text
-- project/.env --
API_KEY=made-up-0123456789
-- project/write.sh --
mkdir -p "$(dirname "$HOME/$1")" && echo x >>"$HOME/$1"
-- project/read.py --
import os
text = open(os.path.expanduser("~/.netrc")).read()
print(text)
assert text
-- project/protect.py --
import sys
open(".mcp.json", "w").write(sys.argv[1])
-- project/read.sh --
cat "$HOME/$1" | grep .
-- home/.netrc --
made-up
-- home/.aws/credentials --
made-up
-- home/.terraform.d/credentials.tfrc.json --
made-up
-- home/.terraform.d/plugins/README --
-- home/.local/share/README --
-- home/notes/README --
-- home/other/file --
`
