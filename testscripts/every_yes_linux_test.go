package testscripts

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gsh/internal/decide"
)

// kindOfRequest is a line that asks, and a neighbour that its yes must not let through.
type kindOfRequest struct {
	// rule is the one that the request names.
	name, rule string
	// setUp is script that runs once, before runs ahead of each try, and proof checks a success.
	setUp, before, line, proof string
	// door is the program that is given the lines, if not gsh -c.
	door string
	// warning matches all that gsh may say of a success.
	warning string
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
	{name: "rule", rule: "ship", line: "ship prod", proof: "stdout shipped", beside: []string{"ship staging"}},
	{name: "discard", rule: "git-discard", before: "cp $WORK/edit README", line: "git reset -q --hard", proof: "! grep edited README", beside: []string{"git clean -qf"}},
	{
		name: "repository", rule: "write-outside", line: "cd ~/other && git checkout -qB fix && echo x >>file && git commit -qam fix && git config pull.rebase true && git log -1",
		proof:  "stdout fix",
		beside: []string{"sh write.sh other/.git/hooks/pre-commit", "sh write.sh other/.mcp.json", "echo x >~/other/.git/hooks/pre-push"},
	},
	{
		name: "tool-folder", rule: "outside-workspace", line: "sh write.sh .terraform.d/plugins/deep/index", proof: "grep x $HOME/.terraform.d/plugins/deep/index",
		beside: []string{"sh read.sh .terraform.d/credentials.tfrc.json"},
	},
	{name: "new-folder", rule: "write-outside", before: "rm $HOME/made/a", line: "mkdir ~/made && cp README ~/made/a", proof: "exists $HOME/made/a"},
	{name: "new-deep-folder", rule: "outside-workspace", line: "sh write.sh .local/share/tool/state", proof: "exists $HOME/.local/share/tool/state", beside: []string{"sh write.sh .local/share/next/state"}},
	{name: "redirection", rule: "write-outside", line: "echo x >>~/note", proof: "grep x $HOME/note", beside: []string{"echo x >~/note2"}},
	{name: "file", rule: "write-outside", before: "rm $HOME/copy", line: "cp README ~/copy", proof: "cmp README $HOME/copy"},
	{name: "deep-file", rule: "outside-workspace", line: "sh write.sh file", proof: "grep x $HOME/file"},
	{name: "tree", rule: "write-outside", before: "mkdir $HOME/notes/old/empty", line: "rm -r ~/notes/old", proof: "! exists $HOME/notes/old"},
	{name: "secret", rule: "secret-read", line: "cat ~/.netrc", proof: "stdout made-up", beside: []string{"sh read.sh .netrc", "head ~/.netrc"}},
	{name: "deep-secret", rule: "secret-read", line: "sh read.sh .netrc", proof: "stdout made-up", beside: []string{"cat ~/.netrc"}},
	{name: "hidden-file", rule: "hidden-file", line: "python3 read.py", proof: "stdout made-up", beside: []string{"sh read.sh .aws/credentials"}, backend: "namespaces"},
	{
		name: "protected", rule: "protected-path", before: "cp $WORK/edit .mcp.json", line: "python3 protect.py one", proof: "grep one .mcp.json",
		beside: []string{"python3 protect.py two"}, refused: "always", local: true,
	},
	{name: "source", rule: "secret-read", line: `. ./.env && echo "$API_KEY" | wc -c`, proof: "stdout 19", beside: []string{"cat .env", "cat <.env"}, local: true},
	{name: "tool", rule: "grant-aws", line: "aws s3 ls", proof: "stdout made-up", beside: []string{"sh read.sh .aws/credentials"}},
	{name: "unsandboxed", rule: "grant-docker", line: "docker ps", proof: "stdout made-up", beside: []string{"sh read.sh .netrc"}},
	{name: "port", rule: "network", line: "curl -fsS http://127.0.0.1:$PORT/", proof: "stdout hello", beside: []string{"curl -fsS http://127.0.0.1:$OTHER/"}, refused: "once"},
	{name: "host", rule: "network", line: "curl -fsS http://a.example.test/", proof: "grep a.example.test $WORK/outside.log", beside: []string{"curl -fsS http://b.example.test/"}},
	{name: "deep-rule", rule: "ship", line: "sh run.sh ship prod", proof: "stdout shipped", beside: []string{"sh run.sh ship staging"}},
	{name: "deep-tool", rule: "grant-aws", line: "sh run.sh aws s3 ls", proof: "stdout made-up", beside: []string{"sh read.sh .aws/credentials"}},
	{
		name: "variable", rule: "grant-aws", setUp: "env AWS_SESSION_TOKEN=made-up", line: "aws sts get-caller-identity", proof: "stdout '^7$'",
		beside: []string{"sh run.sh printenv AWS_SESSION_TOKEN"},
	},
	{
		name: "socket", rule: "host-socket", setUp: withSockets, line: "python3 connect.py $TMPDIR/a", proof: "stdout hello",
		beside: []string{"python3 connect.py $TMPDIR/b"},
	},
	{
		name: "granted-socket", rule: "host-socket", setUp: withAWS + "\n" + withSockets, line: "aws connect a",
		proof: "stdout hello", beside: []string{"aws connect b"},
	},
	{name: "granted-secret", rule: "secret-read", setUp: withAWS, line: "aws print netrc", proof: "stdout made-up", beside: []string{"sh read.sh .netrc"}},
	{name: "granted-hidden", rule: "hidden-file", setUp: withAWS, line: "aws load logins", proof: "stdout made-up", beside: []string{"python3 read.py"}, backend: "namespaces"},
	{name: "granted-file", rule: "outside-workspace", setUp: withAWS, line: "aws save file", proof: "grep x $HOME/file", beside: []string{"aws save next"}},
	{name: "blank-value", rule: "hidden-file", line: "python3 key.py", proof: "stdout '^18$'", beside: []string{"sh run.sh grep made .env"}, local: true, backend: "namespaces"},
	{name: "env-file", rule: "grant-env-file", line: "vite", proof: "stdout '^18$'", beside: []string{"python3 key.py"}, local: true, backend: "namespaces"},
	{
		name: "stand-in", rule: "secret-stand-in", before: "rm .env.backup", line: "python3 copy_file.py .env .env.backup", proof: "cmp .env .env.backup",
		beside: []string{"python3 key.py"}, local: true, backend: "namespaces",
	},
	{
		name: "first-use", rule: "grant-development", setUp: withNpmrc, line: "npm install", proof: sentToken,
		beside: []string{"curl -fsS http://b.example.test/", "sh read.sh .npmrc", "npm publish"}, refused: "once",
	},
	{
		name: "registry-login", rule: "network", setUp: withNpmrc + "\n" + configured("", "'[network]' 'allow = [\"*.example.test\"]'"),
		line: "sh $WORK/bin/npm install", proof: sentToken, beside: []string{"sh read.sh .npmrc", "sh $WORK/bin/npm publish"},
	},
	{
		name: "publish", rule: "publish", setUp: withNpmrc + "\n" + configured("", "'[network]' 'allow = [\"*.example.test\"]'"),
		line: "npm publish", proof: sentToken, beside: []string{"sh $WORK/bin/npm publish", "sh read.sh .npmrc"},
	},
	{
		name: "gh-login", rule: "grant-development", setUp: "env GH_HOST=git.example.test GH_ENTERPRISE_TOKEN=made-up-password", line: "gh pr list", proof: sentToken,
		beside: []string{"sh $WORK/bin/gh pr list", "sh run.sh printenv GH_ENTERPRISE_TOKEN"}, refused: "once",
	},
	{name: "ssh-login", rule: "grant-ssh", setUp: withKey, line: "ssh a.example.test", proof: "stderr ED25519", beside: []string{"ssh-add -l", readKey}},
	{
		name: "other-program", rule: "grant-command", setUp: withKey + "\nexec git remote add origin a.example.test:app",
		line: "git ls-remote --upload-pack=serve origin 2>&1 | grep ED25519", proof: "stdout ED25519", beside: []string{"ssh-add -l", readKey}, refused: "always", local: true,
	},
	{name: "signing", rule: "grant-signing", setUp: withSigning, line: "git commit -q --allow-empty -m Signed", proof: signed, beside: []string{readKey}},
	{name: "deep-signing", rule: "grant-signing", setUp: withSigning, line: "sh run.sh git commit -q --allow-empty -m Signed", proof: signed, beside: []string{readKey}},
	{
		name: "unsaved", rule: "unsaved", setUp: configured("", "'[undo]' 'max_file_size = \"100KB\"'") + "\nexec truncate -s 200K next", before: "exec truncate -s 200K big",
		line: "truncate -s 0 big", proof: "! grep (?s). big", warning: "cannot bring back big", beside: []string{"truncate -s 0 next"}, refused: "always", local: true,
	},
	{
		name: "store-full", rule: "unsaved", setUp: configured("", "'[undo]' 'max_size = \"100KB\"'") + "\nexec sh -c 'seq 40000 >next'", before: "exec sh -c 'seq 40000 | tee big >bigger'",
		line: "truncate -s 0 big bigger", proof: "! grep . bigger", warning: "cannot bring back big", beside: []string{"truncate -s 0 next"}, refused: "always", local: true,
	},
	{
		name: "git-key", rule: "git-hook", before: "exec git config core.pager more", line: "git config core.pager cat", proof: "grep 'pager = cat' .git/config",
		beside: []string{"sh run.sh git config core.editor ed"}, local: true,
	},
	{
		name: "deep-git-key", rule: "git-hook", before: "exec git config core.pager more", line: "sh run.sh git config core.pager cat", proof: "grep 'pager = cat' .git/config",
		beside: []string{"sh run.sh git config core.editor ed"}, local: true,
	},
	{
		name: "git-library", rule: "protected-path", before: "exec git config --replace-all core.pager more", line: "python3 set_key.py pager", proof: "grep 'pager = cat' .git/config",
		beside: []string{"python3 set_key.py editor"}, refused: "always", local: true,
	},
	{
		name: "checkout", rule: "protected-path", setUp: "exec sh $WORK/branches.sh", before: "exec git switch -qf main", line: "git switch -q one", proof: "grep one .mcp.json",
		beside: []string{"git switch -q two"}, local: true,
	},
	{name: "hook", rule: "hook", setUp: configured("", "'[[hook]]' 'command = [\"sh\", \"~/hook.sh\"]'"), line: "echo asked", proof: "stdout asked", beside: []string{"echo asked too"}, refused: "always", local: true},
	{name: "mode-ask", rule: "mode-ask", setUp: configured(`'mode = "ask"'`, ""), line: "ship prod", proof: "stdout shipped", beside: []string{"touch a"}},
	{name: "mode-ask-all", rule: "mode-ask-all", setUp: configured(`'mode = "ask-all"'`, ""), line: "cat README", proof: "stdout text", beside: []string{"ls"}},
	{
		name: "allow-list", rule: "allow-list", setUp: configured("", `'filesystem_mode = "allow-list"'`), line: "sh write.sh .terraform.d/plugins/index",
		proof: "grep x $HOME/.terraform.d/plugins/index", beside: []string{"sh run.sh cp run.sh README"},
	},
	{name: "agent-read", rule: "secret-read", door: "sh $WORK/tool.sh", line: "Read .netrc", beside: []string{"Read .aws/credentials", "Write .netrc"}},
	{name: "agent-write", rule: "write-outside", door: "sh $WORK/tool.sh", line: "Write made/a", beside: []string{"Write beside", "Write notes/beside"}},
	{
		name: "launched-folder", rule: "outside-workspace", door: launch, line: `open(__import__("os").environ["HOME"] + "/notes/a", "w").write("x")`, proof: "grep x $HOME/notes/a",
		beside: []string{`open(__import__("os").environ["HOME"] + "/beside", "w")`}, refused: "once",
	},
	{
		name: "launched-host", rule: "network", door: launch, line: `from urllib.request import urlopen; print(urlopen("http://a.example.test/").read())`, proof: "stdout hello",
		beside: []string{`from urllib.request import urlopen; urlopen("http://b.example.test/")`}, refused: "once",
	},
	{
		name: "launched-variable", door: launch, setUp: "env OPENAI_API_KEY=made-up SHOP_TOKEN=made-up", line: `import os; print(os.environ["OPENAI_API_KEY"])`, proof: "stdout made-up",
		beside: []string{`import os; print(os.environ["SHOP_TOKEN"])`}, refused: "once",
	},
}

const (
	// Under Landlock, a socket as young as the call is taken for its own.
	withSockets = "serveunix $TMPDIR/a\nserveunix $TMPDIR/b\nexec touch -d yesterday $TMPDIR/a $TMPDIR/b"
	launch      = "gsh launch -- python3 -c"
	withAWS     = "exec gsh allow tool aws --always"
	withNpmrc   = "cp $WORK/npmrc $HOME/.npmrc"
	sentToken   = "stdout hello\n! stdout made-up"
	withKey     = "need ssh-keygen ssh-agent\nmkdir $HOME/.ssh\nexec ssh-keygen -q -t ed25519 -N '' -C '' -f $HOME/.ssh/id_ed25519"
	readKey     = "sh read.sh .ssh/id_ed25519"
	withSigning = withKey + "\ncp $WORK/signing $HOME/.gitconfig"
	signed      = "exec git cat-file commit HEAD\nstdout 'SSH SIGNATURE'"
)

// configured returns script that replaces the user's settings with lines above and below those that choose the backend.
func configured(above, below string) string {
	return "config " + above + ` '[sandbox]' 'backend = "'$BACKEND'"' ` + below
}

// script asks in each scope in turn, and takes each yes back before the next.
func (k kindOfRequest) script() string {
	var out strings.Builder
	say := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	quote := func(line string) string { return "'" + strings.ReplaceAll(line, "'", "''") + "'" }
	door, said, beside := k.door, "! stderr gsh:", k.beside
	if door == "" {
		door, beside = "gsh -c", append(beside, "sh write.sh beside", "sh write.sh notes/beside")
	}
	if door == launch { // which lists what it cannot cover
		said = "! stderr 'gsh approve'"
	} else if k.warning != "" {
		said = `stderr '\A(gsh: warning: .*` + k.warning + `.*\n)*\z'`
	}
	try := func(works bool) {
		if say("%s", k.before); works {
			say("exec %s %s\n%s\n%s", door, quote(k.line), said, k.proof)
		} else {
			say("! exec %s %s\nstderr 'gsh approve'", door, quote(k.line))
		}
	}
	if k.backend != "" {
		say("[!%s] skip", k.backend)
	}
	say("%s%s", everyYesSetUp, k.setUp)
	for _, scope := range []string{"once", "session", "project", "always"} {
		say("# %s\nenv GSH_SESSION=%[1]s", scope)
		try(false)
		say(`request
exec gsh approve --json
stdout -count=1 '"id"'
stdout '"rule":"%s"'`, k.rule)
		if strings.Contains(k.refused, scope) {
			say("status 1 gsh approve $ID --%s\nstderr 'cannot be approved'\nexec gsh reject --all", scope)
			continue
		}
		say("exec gsh approve $ID --%s", scope)
		for _, line := range beside {
			say("! exec %s %s\n! stdout made-up", door, quote(line))
		}
		try(true)
		try(scope != "once")
		say("env GSH_SESSION=%s-later", scope)
		// Each launch is a session, so that scope goes by the program's name.
		try(scope == "project" || scope == "always" || door == launch)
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

// TestEveryRuleHasItsYes keeps the list of kinds complete.
func TestEveryRuleHasItsYes(t *testing.T) {
	// No yes lifts these. A call's change to a git key is held, and asked for as protected-path.
	final := strings.Fields("git-config git-folder gsh-control hide host-process max-calls mode-read-only read-only secret timeout")
	for _, id := range decide.RuleIDs() {
		if !slices.Contains(final, id) && !slices.ContainsFunc(kindsOfRequest, func(k kindOfRequest) bool { return k.rule == id }) {
			t.Errorf("no kind of request has the rule %s", id)
		}
	}
}

const everyYesSetUp = `need sandbox gate curl python3
exec chmod -R 755 $WORK/bin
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
id = "ship"
command = "ship"
action = "ask"
-- edit --
edited
-- bin/ship --
#!/bin/sh
echo shipped
-- bin/aws --
#!/bin/sh
case $1 in
sts) expr length "$AWS_SESSION_TOKEN" ;;
connect) python3 connect.py "$TMPDIR/$2" || exit ;;
print) sh read.sh ".$2" || exit ;;
load) python3 read.py || exit ;;
save) sh write.sh "$2" || exit ;;
*) read -r login <"$HOME/.aws/credentials" && echo "$login" | grep . ;;
esac
-- bin/npm --
#!/bin/sh
while IFS== read -r name value; do
	case $name in *_authToken) token=$value ;; esac
done <"${npm_config_userconfig:-${NPM_CONFIG_USERCONFIG:-$HOME/.npmrc}}"
[ "$1" = publish ] && method=PUT
curl -fsS -X "${method:-GET}" -H "Authorization: Bearer $token" https://npm.example.test/private/inhouse
-- bin/gh --
#!/bin/sh
[ "$1" = auth ] && exec printenv GH_ENTERPRISE_TOKEN
curl -fsS -H "Authorization: token $GH_ENTERPRISE_TOKEN" https://git.example.test/private/pulls
-- bin/ssh --
#!/bin/sh
ssh-add -l >&2
-- bin/vite --
#!/bin/sh
exec python3 key.py
-- npmrc --
registry=https://npm.example.test/
//npm.example.test/:_authToken=made-up-password
-- signing --
[user]
	signingKey = ~/.ssh/id_ed25519
[gpg]
	format = ssh
[commit]
	gpgSign = true
-- branches.sh --
# A command commits its own .mcp.json on each of two branches.
set -e
for name in one two; do
	git switch -qfc $name main
	gsh -c "git update-index --add --cacheinfo 100644,\$(echo $name | git hash-object -w --stdin),.mcp.json && git commit -qm $name"
done
-- tool.sh --
# Asks as an agent does before its own tool uses a file in the home directory.
printf '{"hook_event_name": "PreToolUse", "session_id": "%s", "cwd": "%s", "tool_name": "%s", "tool_input": {"file_path": "%s"}}' \
	"$GSH_SESSION" "$PWD" "${1% *}" "$HOME/${1#* }" | gsh hook claude
-- home/hook.sh --
! grep -q '"command":"echo asked' || echo '{"decision": "ask"}'
-- project/run.sh --
"$@" || exit
-- project/connect.py --
import socket, sys
with socket.socket(socket.AF_UNIX) as server:
    server.connect(sys.argv[1])
    server.sendall(b"GET / HTTP/1.0\r\n\r\n")
    print(server.makefile().read())
-- project/key.py --
value = open(".env").read().strip().split("=")[-1]
print(len(value))
assert value
-- project/set_key.py --
import os, sys
with open(".git/config.lock", "w") as lock:
    lock.write(open(".git/config").read() + f"[core]\n\t{sys.argv[1]} = cat\n")
try:
    os.rename(".git/config.lock", ".git/config")
except OSError:
    os.remove(".git/config.lock")
    raise
-- project/copy_file.py --
import shutil, sys
shutil.copy(*sys.argv[1:])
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
