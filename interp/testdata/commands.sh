#### conditionals
[[ abc == a* && ! abc == "a*" && a < b && 10 -gt 9 && -z $n && ( -d . || x ) ]] && echo yes; re='^([a-z]+)-([0-9]+)$'; [[ app-42 =~ $re ]] && echo "${BASH_REMATCH[@]}"; [[ a.c =~ a"."c && ! abc =~ a"."c ]] && echo quoted
## output
yes
app-42 app 42
quoted

#### test
touch f; ln -s f l; [ -f f -a -L l -a ! -s f ] && [ f -ef l ] && [ \( a = b \) -o 1 -le 2 ] && [ = = = ] && echo yes; [ a -eq 1 ]; [ a b ]; [ -n; test a = b c d; echo $?
## output
yes
sh: line 1: [: a: integer expression expected
sh: line 1: [: a: unary operator expected
sh: line 1: [: missing `]'
sh: line 1: test: too many arguments
2

#### case
for w in a bb c '*' z; do case $w in a) echo A;& b*) echo B;; c) echo C;;& '*') echo star;; *) echo other;; esac; done
## output
A
B
B
C
other
star
other

#### loops
for ((i = 0; i < 3; i++)); do for j in 1 2 3; do ((j == 2)) && continue 2; ((i == 2)) && break 2; echo $i$j; done; done; until ((n++ > 1)); do echo $n; done; break
## output
01
11
1
2
sh: line 1: break: only meaningful in a `for', `while', or `until' loop

#### select
select x in a b; do echo "$x $REPLY"; break; done <<<2
## output
1) a
2) b
#? b 2

#### errexit is excused in conditions
set -e; f() { false; echo in f; }; f && echo ok; if f; then :; fi; ! true; false || true; false && true; x=$(false; echo sub); echo $x; local_fails() { local v=$(false); }; local_fails; (false; echo no); echo no
## output
in f
ok
in f
sub
status 1

#### errexit and pipefail
set -eo pipefail; shopt -s inherit_errexit; trap 'echo "failed $? $BASH_COMMAND"' ERR; true | (exit 3) | true || echo "${PIPESTATUS[*]}"; x=$(false; echo no); echo no
## output
0 3 0
failed 1 x=$(false; echo no)
status 1

#### statuses
touch plain; ./plain; echo $?; no-such-program; echo $?; ./none; echo $?; /; echo $?; sh -c 'kill -TERM $$'; echo $?; f() { return 300; }; f; echo $?; exit 257
## output
sh: line 1: ./plain: Permission denied
126
sh: line 1: no-such-program: command not found
127
sh: line 1: ./none: No such file or directory
127
sh: line 1: /: Is a directory
126
Terminated
143
44
status 1

#### a script without a first line
echo 'echo "$0 $1 ${hidden-unset}"' >s; chmod +x s; hidden=1; ./s arg
## output
./s arg unset

#### redirections
exec 3>out {fd}>>out; echo a >&3; echo b >&$fd; exec 3>&- {fd}>&-; cat out; { echo o; echo e >&2; } 2>&1 >/dev/null | tr a-z A-Z; echo both &>f; echo x 1<>f; cat f; set -C; echo >f; echo y >|f; cat <none; v='a b'; echo >$v; echo >&7
## output
a
b
E
x
th
sh: line 1: f: cannot overwrite existing file
sh: line 1: none: No such file or directory
sh: line 1: $v: ambiguous redirect
sh: line 1: 7: Bad file descriptor
status 1

#### here-documents
v=1; cat <<A; cat <<'B'; cat <<-C; tr a-z A-Z <<<"s $v"
$v \$v $(echo "q") \
joined
A
$v \n
B
	tabs $v
	C
## output
1 $v q joined
$v \n
tabs 1
S 1

#### process substitution
diff <(echo a) <(echo a) && echo same; while read l; do n=$l; done < <(seq 3); echo $n; echo up > >(tr a-z A-Z >f); wait $!; cat f; echo "$(<f)"
## output
same
3
UP
UP

#### subshells keep their changes
x=1; mkdir d; (x=2; cd d; umask 077; touch f; set -- a; f() { :; }); echo | x=3; echo $x $# ${PWD##*/} $(stat -c %a d/f); type f; shopt -s lastpipe; echo 4 | read x; echo $x
## output
1 0 project 600
sh: line 1: type: f: not found
4

#### jobs
sleep 5 & p=$!; { sleep 0.1; exit 3; } & jobs; wait $!; echo $?; kill -0 $p && kill %1; wait $p; echo $?; (exit 4) & wait -n; echo $?; wait 1; sleep 5 & disown; jobs; kill $!
## output
[1]-  Running                 sleep 5 &
[2]+  Running                 { sleep 0.1; exit 3; } &
3
143
4
sh: line 1: wait: pid 1 is not a child of this shell

#### traps
trap 'echo bye $?' EXIT; trap 'echo got' USR1; kill -USR1 $$; trap -p USR1; (trap 'echo sub' EXIT; exit 2); f() { trap 'echo returned' RETURN; }; f; trap 'echo "> $BASH_COMMAND"' DEBUG; exit 5
## output
got
trap -- 'echo got' SIGUSR1
sub
returned
> exit 5
> exit 5
bye 5
status 5

#### a trap interrupts wait
trap 'echo trapped' TERM; sleep 5 & p=$!; (sleep 0.1; kill $$) & wait $p; echo $?; kill $p
## output
trapped
143

#### SIGPIPE
while :; do echo y; done | head -n 1; echo "${PIPESTATUS[*]}"; yes | head -n 1; echo "${PIPESTATUS[*]}"
## output
y
141 0
y
141 0

#### coprocess
coproc { read l; echo "got $l"; read; }; echo hi >&"${COPROC[1]}"; read -r r <&"${COPROC[0]}"; echo "$r"
## output
got hi

#### exec
(exec -a name sh -c 'echo $0'); (exec -c env); (exec no-such-program; echo no); echo $?
## output
name
sh: line 1: exec: no-such-program: not found
127

#### aliases
shopt -s expand_aliases; alias e='echo said' s='e ' w=word
e hi; s w; alias e; type e; unalias e
e
## output
said hi
said word
alias e='echo said'
e is aliased to `echo said'
sh: line 3: e: command not found
status 127

#### xtrace
set -x; a=1 b='x y'; echo "$b" '' >/dev/null; [[ $a == 1 ]]; ((a++)); for i in 1; do : $(:); done; PS4='$LINENO> '; :
## output
+ a=1
+ b='x y'
+ echo 'x y' ''
+ [[ 1 == 1 ]]
+ (( a++ ))
+ for i in 1
++ :
+ :
+ PS4='$LINENO> '
1> :

#### eval and source
eval 'x=1; echo "$x"' two; echo 'echo $1; return 4; echo no' >s; . ./s arg; echo $?; . ./none; echo $?
## output
1 two
arg
4
sh: line 1: ./none: No such file or directory
1

#### time
TIMEFORMAT='took %0R'; time true; time ! true | true; echo $?
## output
took 0
took 0
1
