#### the EXIT trap is outside the redirections of what ended the shell
t() { "$SH" -c "trap 'echo trap \$?' EXIT; $1"; }
t 'set -e; f() { echo hidden; false; }; f >log 2>&1'
t 'for x in a; do exit 3; done >log'
t '{ exit 4; } >log'
t 'echo "exit 5" >lib; . ./lib >log'
t 'set -e; eval false >log'
t 'set -u; { : $nothing; } >log 2>&1'
t 'set -e; f() { g >log; }; g() { false; }; f'
t 'f() { exit 6; }; f >log'; cat log
t 'set -eu; { : $nothing; } >log 2>/dev/null'; cat log
t 'set -e; { . ./missing; } >log 2>/dev/null'; cat log
echo outer | "$SH" -c 'trap "read x; echo \$x" EXIT; { exit; } <<<inner'
## output
trap 1
trap 3
trap 4
trap 5
trap 1
trap 127
trap 1
trap 6
trap 1
trap 1
outer

#### the EXIT trap and locals
t() { "$SH" -c "v=global; trap 'echo \$v' EXIT; $1"; }
t 'f() { local v=local; exit; }; f'
t 'set -e; f() { local v=local; false; }; f'
t 'f() { local v=local; : ${u?}; }; f 2>/dev/null'
(trap 'exit 9' EXIT; exit 1); echo $?
(trap 'false; exit' EXIT; exit 2); echo $?
## output
local
global
global
9
2

#### a job is its program under a strict header
set -Eeuo pipefail -T
trap 'echo error' ERR; trap : DEBUG RETURN
sh -c 'echo $$ >pid' & wait $!; [[ $! == $(<pid) ]] && echo same
sh -c 'echo $$ >pid' "$(:)" & wait $!; [[ $! == $(<pid) ]] && echo same
(sh -c 'echo $$ >pid') & wait $!; [[ $! == $(<pid) ]] && echo same
false & wait $! || echo failed
sh -c 'exit 3' & wait $! || echo failed $?
## output
same
same
same
failed
failed 3

#### the ERR trap
trap 'echo err $? $LINENO $BASH_COMMAND' ERR
false
! true; false || true; if false; then :; fi
f() { false; echo in f; }; f
set -E; f
(false; :)
x=$(false)
trap - ERR; false; trap -p ERR
## output
err 1 2 false
in f
err 1 4 false
in f
err 1 6 false
err 1 7 x=$(false)

#### the DEBUG and RETURN traps
f() { echo body; }
trap 'echo "> $BASH_COMMAND"' DEBUG
f; for x in 1; do :; done; case a in a) ;; esac; ((1)); [[ a ]]
trap - DEBUG
g() { trap 'echo leaving ${FUNCNAME-}' RETURN; return 3; }; g; echo $?
echo : >lib; . ./lib
set -T; trap f DEBUG; :; trap - DEBUG RETURN
## output
> f
body
> for x in 1
> :
> case a in 
> ((1))
> [[ -n a ]]
> trap - DEBUG
leaving g
3
leaving
body
body

#### extdebug skips a command
shopt -s extdebug
trap '[[ $BASH_COMMAND != *skipped* ]]' DEBUG
echo skipped; echo run
trap - DEBUG
f() { echo ${BASH_ARGC[0]} ${BASH_ARGV[@]:0:2}; }; f a b
## output
run
2 b a

#### one CHLD trap for each child
n=0; trap '((++n))' CHLD
for x in 1 2 3 4 5; do sleep 0.05 & done; wait; echo $n
/bin/true; (:); trap - CHLD; echo $n
## output
5
7

#### listing and resetting traps
trap 'echo "it'\''s"' INT; trap '' 15; trap : EXIT; trap; (trap -p INT); echo "$(trap -p TERM)"
trap 2 15; trap - 0; trap; trap : NOSUCH; trap -p NOSUCH; trap -x; trap x; echo $?
trap -l | head -2; trap : RTMIN+1 rtmax; trap
set -o posix; trap : hup; trap -p HUP
## output
trap -- ':' EXIT
trap -- 'echo "it'\''s"' SIGINT
trap -- '' SIGTERM
trap -- 'echo "it'\''s"' SIGINT
trap -- '' SIGTERM
sh: line 2: trap: NOSUCH: invalid signal specification
sh: line 2: trap: NOSUCH: invalid signal specification
sh: line 2: trap: -x: invalid option
trap: usage: trap [-lp] [[arg] signal_spec ...]
trap: usage: trap [-lp] [[arg] signal_spec ...]
2
 1) SIGHUP	 2) SIGINT	 3) SIGQUIT	 4) SIGILL	 5) SIGTRAP
 6) SIGABRT	 7) SIGBUS	 8) SIGFPE	 9) SIGKILL	10) SIGUSR1
trap -- ':' SIGRTMIN+1
trap -- ':' SIGRTMAX
trap -- ':' HUP

#### a shell signals itself
trap 'echo usr1' USR1; kill -USR1 $$; echo next
(trap 'echo inner' USR1; kill -USR1 $BASHPID; echo on)
{ (kill -TERM $BASHPID; echo never); } 2>/dev/null; echo $?
{ (trap 'echo exit' EXIT; kill -HUP $BASHPID; echo never); } 2>/dev/null; echo $?
(kill -USR1 $$; sleep 0.05; echo child); echo end
f() { trap 'return 4' USR2; kill -USR2 $$; echo never; }; f; echo $?
## output
usr1
next
inner
on
143
exit
129
child
usr1
end
4

#### a signal to the group ends subshells
for body in '(kill -TERM 0; sleep 5; echo next)' 'x=$(kill -TERM 0; sleep 5; echo next >&3)' ': | { kill -TERM 0; sleep 5; echo next; }' \
	'(trap "echo inner" TERM; kill -TERM 0; echo on)' '(trap "" TERM; kill -TERM 0; echo on)'; do
	setsid -w "$SH" -c "trap 'echo outer; exit 1' TERM; $body" 3>&1 2>/dev/null; echo $?
done
## output
outer
1
outer
1
outer
1
inner
on
outer
1
on
outer
1

#### set -e runs a trap that is due
"$SH" -c 'set -e; trap "echo term; exit 7" TERM; trap "echo exit" EXIT; sh -c "kill \$0; exit 1" $$; echo never'; echo $?
## output
term
exit
7

#### only a job itself ignores INT
t='kill -INT $$; echo survived'
sh -c "$t" & wait $!; echo $?
sh -c "$t" "$(:)" & wait $!; echo $?
{ sh -c "$t"; echo on $?; } & wait $!; echo $?
f() { kill -INT $BASHPID; echo still; }; f & wait
## output
survived
0
survived
0
on 130
0

#### ignored signals reach programs
trap '' USR1; sh -c 'kill -USR1 $$; echo alive'
(trap '' TERM; sh -c 'kill $$; echo alive'; :)
trap '' PIPE; { sleep 0.1; echo lost; echo $? >&2; } | :
## output
alive
alive
sh: line 3: echo: write error: Broken pipe
1

#### a trap runs while read waits
mkfifo p; exec 3<>p
trap 'echo line >&3' USR1; (sleep 0.05; kill -USR1 $$) & read -u 3 x; echo $x
## output
line
