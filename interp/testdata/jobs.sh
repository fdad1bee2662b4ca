#### listing jobs
sleep 30 & sleep 31 | cat & jobs; jobs -r %1; jobs -s; jobs %?31 %-; jobs %9
[[ $(jobs -p %1) ]] && echo pid; jobs -l >list; wc -c <list | grep -c .
compgen -A job; compgen -A stopped; kill %1 %2; wait 2>/dev/null
## output
[1]-  Running                 sleep 30 &
[2]+  Running                 sleep 31 | cat &
[1]-  Running                 sleep 30 &
[2]+  Running                 sleep 31 | cat &
[1]-  Running                 sleep 30 &
sh: line 1: jobs: %9: no such job
pid
1
sleep
sleep

#### waiting
(exit 3) & a=$!; wait $a; echo $?; wait $a; echo $?
sleep 30 & slow=$!; (exit 4) & quick=$!; wait -n -p who; echo $? $((who == quick))
(exit 5) & wait -n $! $slow; echo $?; kill $slow; wait $slow; echo $?
wait -n; echo $?; wait 1; wait %7; wait x; wait -p 1x; echo $?
set -o pipefail; false | true & wait $!; echo $?
./missing & wait $!; echo $?
## output
3
3
4 1
5
143
127
sh: line 4: wait: pid 1 is not a child of this shell
sh: line 4: wait: %7: no such job
sh: line 4: wait: `x': not a pid or valid job spec
sh: line 4: wait: `1x': not a valid identifier
1
1
sh: line 6: ./missing: No such file or directory
127

#### job control in a script
exec 2>/dev/null
sleep 30 & set -m; fg %1; echo $?; bg %1; echo $?; kill %1; wait
sleep 30 & a=$!; sleep 30 & kill -STOP $a; until [[ $(jobs -s) ]]; do sleep 0.01; done
[[ $(jobs -p %+) == "$a" ]] && echo current
bg; bg; echo $?; kill %1 %2; wait
(sleep 0.1; exit 6) & fg; echo $?
# bash's wait -f may hang or give a stale status if the job ends just after a stop, so a trap ends the wait.
sleep 30 & a=$!; kill -STOP $a; until [[ $(jobs -s) ]]; do sleep 0.01; done
trap : USR1; while sleep 0.1; do kill -USR1 $$; done & wait -f $a; kill -l $?
trap '' USR1; kill -KILL $a $!
(sleep 0.1; exit 7) & wait -f $!; echo $?
set +m; fg; bg; suspend; echo $?
## output
1
1
current
[1]+ sleep 30 &
0
( sleep 0.1; exit 6 )
6
USR1
7
1

#### disown -r keeps a stopped job
exec 2>/dev/null; set -m
sleep 30 & a=$!; kill -STOP $a; until [[ $(jobs -s) ]]; do sleep 0.01; done
sleep 30 & disown -r; [[ $(jobs -p) == "$a" ]] && echo kept; kill -KILL $a $!
## output
kept

#### disown
sleep 30 & a=$!; disown -h; jobs; disown; jobs; disown; disown %3; kill $a
sleep 30 & a=$!; disown -a; jobs; kill $a; disown -z
## output
[1]+  Running                 sleep 30 &
sh: line 1: disown: current: no such job
sh: line 1: disown: %3: no such job
sh: line 2: disown: -z: invalid option
disown: usage: disown [-h] [-ar] [jobspec ... | pid ...]
status 2

#### kill's arguments
kill -l 15 TERM 130 0; kill -l nosuch; kill -s; kill -NOSUCH $$; kill x; kill ''; kill %4; kill; echo $?
sleep 30 & kill -s 0 $! && kill -n 0 $! && kill -sCONT $! && kill -- $!; wait $!; echo $?
## output
TERM
15
INT
EXIT
sh: line 1: kill: nosuch: invalid signal specification
sh: line 1: kill: -s: option requires an argument
sh: line 1: kill: NOSUCH: invalid signal specification
sh: line 1: kill: x: arguments must be process or job IDs
sh: line 1: kill: `': not a pid or valid job spec
sh: line 1: kill: %4: no such job
kill: usage: kill [-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]
2
143

#### a job has the shell's state
declare -A m=([k]=v); a=([3]=x); alias l=ls; shopt -s nullglob; set -- p q; mkdir d; cd d; umask 027
f() { local l=local; { echo "${m[k]} ${!a[@]} $l $1 $FUNCNAME ${PWD##*/}" none*; umask; alias l; g; } & wait; }
g() { echo g; }; f arg
exec 4>out; { echo to4 >&4; } & wait; cat out
for i in 1 2; do echo $i; done & wait
cat <<END & wait
doc $((1 + 1))
END
cat & wait; echo end
## output
v 3 local arg f d
0027
alias l='ls'
g
to4
1
2
doc 2
end

#### a coprocess is forgotten once waited for
coproc A { read -r x; echo "got $x"; read -r x; }; first=${A[*]}
echo hi >&${A[1]}; read -r y <&${A[0]}; echo $y; echo >&${A[1]}; wait; echo "[${A[*]}] [$A_PID]"
coproc cat; [[ $first == "${COPROC[*]}" ]] && echo reused
exec 5>&${COPROC[1]}-; echo ${COPROC[1]}; exec 5>&-; wait
## output
got hi
[] []
reused
-1

#### a process substitution for reading and writing never ends
read -rt 0.05 <> <(:); echo $?
exec {fd}<> <(:); read -t 0.05 -u $fd; echo $?; echo back >&$fd; read -u $fd x; echo $x
echo a > >(cat; echo b); wait $!; cat <(); echo end
## output
142
142
back
a
b
end

#### how a program ended
{ sh -c 'kill $$'; } 2>&1; { sh -c 'kill -KILL $$'; } 2>&1 | grep -o Killed
mkdir d; ./d; touch f; ./f; echo $?; printf '#!/nowhere\n' >g; chmod +x g; ./g; echo $?
printf 'a\0b' >h; chmod +x h; ./h; echo $?; $'a\tb'; echo $?
command_not_found_handle() { echo "no $*"; return 9; }; nothing here; echo $?
## output
Terminated
Killed
sh: line 2: ./d: Is a directory
sh: line 2: ./f: Permission denied
126
sh: line 2: ./g: cannot execute: required file not found
127
sh: line 3: ./h: cannot execute binary file: Exec format error
126
sh: line 3: $'a\tb': command not found
127
no nothing here
9

#### limits and traits in a subshell
(ulimit -n 64; ulimit -n; sh -c 'ulimit -n'; exec 70>f; ./missing; umask 077; sh -c umask; : >g); ls -l g | cut -c1-10
(ulimit -S -c 0; ulimit -c -n | cut -c1-9; ulimit -c x; ulimit -p; ulimit -p 1; ulimit -Sc soft; ulimit -Sc hard; ulimit -a | wc -l)
ulimit -z; umask 8; umask u=rwx,g=rx,o=; umask -S; umask -p; umask -pS; umask a+r,o-r; umask; umask u+z; umask z
## output
64
64
sh: line 1: 70: Bad file descriptor
sh: line 1: ./missing: No such file or directory
0077
-rw-------
core file
open file
sh: line 2: ulimit: x: invalid number
8
sh: line 2: ulimit: pipe size: cannot modify limit: Invalid argument
17
sh: line 3: ulimit: -z: invalid option
ulimit: usage: ulimit [-SHabcdefiklmnpqrstuvxPRT] [limit]
sh: line 3: umask: 8: octal number out of range
u=rwx,g=rx,o=
umask 0027
umask -S u=rwx,g=rx,o=
0027
sh: line 3: umask: `z': invalid symbolic mode character
sh: line 3: umask: `z': invalid symbolic mode operator
status 1

#### exec
(exec -a name sh -c 'echo $0'); (exec -c env); (exec -l sh -c 'echo $0' 2>/dev/null | tail -1); (exec nothing); echo $?
"$SH" -c 'shopt -s execfail; exec missing; echo on' sh
"$SH" -c 'exec 3>f 2>&1; exec sh -c "echo three >&3"'; cat f
"$SH" -c 'exec 3< <(sleep 0.2); exec sh -c "exit 4"'; echo $?
## output
name
-sh
sh: line 1: exec: nothing: not found
127
sh: line 1: exec: missing: not found
on
three
4

#### lastpipe and PIPESTATUS
true | false | (exit 3); echo ${PIPESTATUS[@]}; ! false | true; echo $? ${PIPESTATUS[@]}
shopt -s lastpipe; echo a | read x; echo $x ${PIPESTATUS[@]}; ls nothing |& wc -l
## output
0 1 3
1 1 0
a 0 0
1
