#### options
"$SH" -euc 'echo $- $0 $1' zero one; "$SH" -o pipefail -O extglob +B -c 'shopt -o pipefail braceexpand; shopt extglob'
"$SH" --posix -c 'shopt -o posix'; "$SH" -n -c 'echo never'; "$SH" --verbose -c 'echo v'; "$SH" -o | wc -l; ln -s "$SH" bash; ./bash --version | grep -c 'version 5.2'; ./bash --help | grep -c Usage; rm bash
for bad in -c -z --nosuch '-o nosuch' '-O nosuch' --rcfile; do "$SH" $bad >/dev/null 2>&1; echo $?; done
SHELLOPTS_=1 env SHELLOPTS=noglob BASHOPTS=nullglob SECONDS=500 a.b=c "$SH" -c 'echo * $((SECONDS / 100)); shopt nullglob; env | grep -c "^SHELLOPTS=.*noglob\|^a.b="; :'
## output
ehuBc zero one
pipefail       	on
braceexpand    	off
extglob        	on
posix          	on
echo v
v
27
1
1
2
2
2
2
2
2
* 5
nullglob       	on
2

#### scripts and standard input
printf 'read x\nfor read\necho $x $1 $-\n' | "$SH" -s arg; printf 'echo 1\necho 2\n' | "$SH" -t
mkdir bin; echo 'echo found $0' >bin/tool; PATH=bin:$PATH "$SH" tool; "$SH" bin; echo $?; "$SH" missing 2>/dev/null; echo $?; printf 'a\0' >b; "$SH" b; echo $?
echo 'echo $((1 / 0)); echo same
a[1 +]=1; echo same
echo next' >s; "$SH" s; ln -s "$SH" sh; ./sh -c 'shopt -o posix'
## output
for read arg hBs
1
found tool
bin: bin: Is a directory
126
127
b: b: cannot execute binary file
126
s: line 1: 1 / 0: division by 0 (error token is "0")
s: line 2: 1 +: syntax error: operand expected (error token is "+")
next
posix          	on

#### start-up files
echo 'echo env' >e; BASH_ENV='$PWD/e' "$SH" -c 'echo main'
echo 'echo profile' >.profile; HOME=$PWD "$SH" -lc 'shopt login_shell; logout' | tail -2; "$SH" --noprofile --login -c 'echo bare'; logout
echo 'echo rc; exit 3' >rc; "$SH" --rcfile rc -i </dev/null 2>/dev/null; echo $?
## output
env
main
profile
login_shell    	on
bare
sh: line 2: logout: not login shell: use `exit'
rc
3

#### an interactive shell without a terminal
"$SH" --norc -i 2>/dev/null <<'END'
unset HISTFILE; PROMPT_COMMAND='echo "[$?]"'; shopt -s autocd
if true
then echo two lines; fi
echo ${u?}; echo never
fi
mkdir d; d; echo ${PWD##*/}
alias a='echo alias'
a
exit 4
END
## output
[0]
two lines
[0]
[1]
[2]
d
[0]
[0]
alias
[0]
status 4

#### prompts
mkdir -p a/b; HOME=$PWD; cd a/b; v=value; for p in '\w \W' '$v \\ \101 \[x\]' '$(echo sub) \j' '\q'; do echo "${p@P}"; done
PROMPT_DIRTRIM=1; p='\w'; cd /usr/share/doc; echo "${p@P}"; shopt -u promptvars; p='$v'; echo "${p@P}"
## output
~/a/b b
value \ A x
sub 0
\q
.../doc
$v

#### tracing
PS4='+$LINENO '; exec 3>&1; BASH_XTRACEFD=3; set -x
a=(1 'b c') v= w='x y'; v=1 :; [[ -n $v || a == a* && 1 -lt 2 && a =~ b ]]; ((1 + 1)); : "$(: in)"; for x in 1; do case a in esac; done
set -; set -k; f() { echo $k; }; f k=word; set +k -v
: seen
## output
+2 a=(1 'b c')
+2 v=
+2 w='x y'
+2 v=1
+2 :
+2 [[ -n '' ]]
+2 [[ a == a* ]]
+2 [[ 1 -lt 2 ]]
+2 [[ a =~ b ]]
+2 (( 1 + 1 ))
++2 : in
+2 : ''
+2 for x in 1
+2 case a in
+3 set -
word
: seen

#### sourcing
mkdir p; echo 'echo $# $1; return 4; echo never' >p/lib; PATH=$PWD/p:$PATH; . lib a; echo $?; . p; echo $?; . missing; .; . /bin/sh; echo $?
echo 'set -- new' >s; set -- old; . ./s x; echo $1; return; eval -x; eval; echo $?
## output
1 a
4
sh: line 1: .: p: is a directory
1
sh: line 1: missing: No such file or directory
sh: line 1: .: filename argument required
.: usage: . filename [arguments]
sh: line 1: .: /bin/sh: cannot execute binary file
126
new
sh: line 2: return: can only `return' from a function or sourced script
sh: line 2: eval: -x: invalid option
eval: usage: eval [arg ...]
0

#### a restricted shell
"$SH" -rc 'echo $-; shopt restricted_shell; cd /' sh; "$SH" --restricted -c 'PATH=x' sh; set +r; enable -n pwd; set -r; set +r 2>&-; echo $-
/bin/true; . ./lib; : >f; : </dev/null; command -p true; exec true; hash -p /bin/sh a; hash -p nosuch a; BASH_CMDS[a]=/bin/sh; history -w ./f; enable pwd; { pushd /; } & wait; ls
## output
hrBc
restricted_shell	on
sh: line 1: cd: restricted
sh: line 1: PATH: readonly variable
hrBc
sh: line 2: /bin/true: restricted: cannot specify `/' in command names
sh: line 2: .: ./lib: restricted
sh: line 2: f: restricted: cannot redirect output
sh: line 2: command: -p: restricted
sh: line 2: exec: restricted
sh: line 2: hash: /bin/sh: restricted
sh: line 2: hash: nosuch: not found
sh: line 2: /bin/sh: restricted
sh: line 2: history: ./f: restricted
sh: line 2: enable: restricted
sh: line 2: pushd: restricted
