package interp

import (
	"os/exec"
	"testing"

	"gsh/internal/dev/ptytest"
)

type seat struct {
	*ptytest.Terminal
	shell *exec.Cmd
}

// sit starts the shell on a terminal, with the hooks of runTestShell.
func sit(t *testing.T, env ...string) seat {
	t.Parallel()
	bench := newBench(t)
	s := seat{ptytest.Open(t), exec.Command(testShell, "--norc")}
	s.shell.Dir, s.shell.Env = bench.Work, append(append(bench.Env, hooksVariable+"=1", "PS1=<$?>", "PS2=more>"), env...)
	s.Start(s.shell)
	s.Expect("<0>")
	return s
}

func (s seat) run(line string, texts ...string) {
	s.Type(line + "\r")
	s.Expect(texts...)
}

func (s seat) leave(t *testing.T) {
	s.run("exit 0")
	if err := s.shell.Wait(); err != nil {
		t.Errorf("the shell ended with %v", err)
	}
}

func TestKeysReachTheForegroundJob(t *testing.T) {
	s := sit(t)
	const reads = `/bin/sh -c 'echo re""ady; read x; echo got $x'`
	for _, line := range []string{reads, reads + " | cat", "(" + reads + "; :)"} {
		s.run(line+"; echo on$?", "ready")
		s.Type("\x1a")
		s.Expect("on148", "Stopped", "<0>")
		s.run("fg")
		s.run("text", "got text", "<0>")
		s.run(line+"; echo never", "ready")
		s.Type("\x03")
		s.Expect("<130>")
	}
	s.run("echo re''ady; read -s -n 1 -p key: x; echo [$x]", "key:")
	s.Type("k")
	s.Expect("[k]", "<0>")
	s.run("sleep 60 & kill -STOP $!; until [[ $(jobs -s) ]]; do sleep 0.01; done", "Stopped", "<0>")
	s.run("exit", "There are stopped jobs", "<1>")
	s.leave(t)
}

func TestHooksSeeTheShell(t *testing.T) {
	s := sit(t, "TZ=UTC")
	s.run("HISTTIMEFORMAT='%F '; history", "1  1970-01-02 stored", "2  ??undated", "<0>")
	s.run("alias al='echo long'; fn() { :; }; var=1; mkdir -p dir/sub; touch dirt", "<0>")
	s.run("?describe al x", "echo long x|var=1|fn|0 jobs", "<0>")
	s.run("refused", "<126>")
	s.run(`_c() { COMPREPLY=($(compgen -f -- "'$2'" | sort)); compopt -o filenames; }; complete -F _c c; complete -o default -W word w`, "<0>")
	s.run("?complete c di", "[dir/ dirt] true", "<0>")
	s.run("?complete c $PWD/dir/", "[$PWD/dir/sub/] true", "<0>")
	s.run("?complete w x", "[] false", "<0>")
	s.run(`_d() { complete -W loaded "$1"; return 124; }; complete -D -F _d`, "<0>")
	s.run("?complete new l", "[loaded] true", "<0>")
	s.run("echo a$((1))", "a1", "<0>")
	s.run("!! \\", "more>")
	s.run("b", "a1 b", "<0>")
	s.run("history -d 1; history -c", "removed stored", "cleared", "<0>")
	s.leave(t)
}

func TestAShellMovesWithItsState(t *testing.T) {
	s := sit(t)
	s.run("declare -A m=([k]=v); fn() { echo in$((1)); }; complete -W x c; mkdir d; cd d", "<0>")
	s.run(": move; fn; echo ${m[k]}${PWD##*/}; complete -p", "arrived", "in1", "vd", "complete -W 'x' c", "<0>")
	s.leave(t)
}
