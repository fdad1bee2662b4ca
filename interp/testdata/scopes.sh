#### a key is data
declare -A m
for k in "it's" 'a"b' '$(touch ran)' '`touch ran`' 'C:\d' '~' 'x y' ']' '[a]' '@' '*' '$k' '<(touch ran)' '$x>(touch ran)' 'x],b[$(touch ran)' '$( a 2>& b)' $'a\\\nb' '{a,b}' "\$'a'"; do
	m[$k]=5
	[[ -v m[$k] ]] && [[ -v m["$k"] ]] && [[ -v "m[$k]" ]] && [[ m[$k] -gt 1 && 5 -eq m["$k"] ]] && ((m[$k]++ == 5)) && echo $((m[$k])) || echo "lost $k"
	unset m["$k"]
done
echo ${#m[@]}; ls
a=(1 0); i=1; [[ -v a[$i] && a[$i] -eq 0 ]] && unset a[$i] && echo ${a[@]}
## output
6
6
6
6
6
6
6
6
6
6
6
6
6
6
6
6
6
6
6
0
1

#### assoc_expand_once
shopt -s assoc_expand_once; declare -A m; k='$(touch ran)'
printf -v "m[$k]" a; read "m[$k]" <<<b; test -v "m[$k]" && echo ${m[$k]}; unset "m[$k]"; echo ${#m[@]}; ls
## output
b
0

#### getopts survives a local OPTIND
inner() { local OPTIND o; getopts xy o -xy; }
other() { local OPTIND=1; }
set -- -abc value -d
while getopts abc:d o; do echo $o ${OPTARG-}; inner; other; ((++n < 9)) || break; done
OPTIND=1; getopts a: o -a; echo $o; OPTIND=1; getopts :a: o -a; echo $o $OPTARG; getopts; getopts a 1x -a; OPTIND=1; getopts a o -- -a; echo $? $OPTIND
## output
a
b
c value
d
sh: option requires an argument -- a
?
: a
getopts: usage: getopts optstring name [arg ...]
sh: line 5: getopts: `1x': not a valid identifier
1 2

#### a prefix assignment that is exported
e() { export V; }; r() { readonly R; }; deep() { e; }; l() { local V; export V; }
V=1 e; declare -p V; unset V; V=2 deep; echo "[$V]"; unset V; R=3 r; declare -p R
echo 'export V' >lib; V=4 . ./lib; echo "[$V]"; V=5 eval 'export V'; echo "[$V]"; V=5 eval e; echo "[$V]"
V=6 export V; echo "[$V]"; unset V; V=7 declare -x V; echo "[$V]"; unset V; V=8 declare V; echo "[$V]"
s() { V=9 . ./lib; echo "[$V]"; }; s; unset V
t() { z=y local z; echo "[$z]"; }; t; echo "[$z]"
u() { export W=new; }; W=old u; echo "[$W]"
(set -o posix; p() { P=2 return; }; P=1 p; echo "[$P]")
n=a; n+=b eval 'echo $n'; a[1]=x true; R=1 true
## output
declare -x V="1"
[2]
declare -rx R="3"
[]
[]
[]
[6]
[7]
[]
[9]
[y]
[]
[new]
[2]
ab
sh: line 9: `a[1]': not a valid identifier
sh: line 9: R: readonly variable

#### references
f() { local -n out=$1; local -a out; out=(a b); echo ${res[@]}; }; f res; echo "[${res[*]}]"
y=42; declare -i x=1; declare -n x=y; echo $x ${!x}; declare -p x
t=one; declare -n r=t; declare +n r=two; echo $r $t
declare -n s=re; declare -n s+=f; declare -p s; declare -n ref=re; declare -n ref+=f 2>/dev/null; declare -p ref
declare -n e; e=1x; declare e=/; e=t; echo $e; unset -n e; declare -n 'a[1]=b' v=1 w=
a=(1); declare -n a; readonly ro=t; declare -n ro; declare -nr fixed=t; declare +n fixed
declare -n el='a[2]'; el=z; echo ${a[2]} $((el = 4)); el=(1)
declare -n c1=c2 c2=c1; echo "[$c1]"; declare -n loop; for loop in t y; do echo $loop; done; [[ -R loop ]] && echo reference
## output
a b
[]
42 y
declare -n x="y"
t two
declare -n s="ref"
declare -n ref="re"
sh: line 5: `1x': not a valid identifier
sh: line 6: declare: a: reference variable cannot be an array
sh: line 6: declare: ro: readonly variable
sh: line 6: declare: fixed: readonly variable
z 4
sh: line 7: `a[2]': not a valid identifier
sh: line 8: warning: c1: circular name reference
[]
two
42
reference

#### attributes of an array under set -u
set -u; declare -A m=([k]=v); a=([1]=x); p=m; echo ${m@A} ${m@a} ${a@a} ${!p@a} ${#a[0]}; (echo ${nothing@a}); (echo ${#nothing[@]}); (echo $((nothing)))
exec {closed}>&-; echo on
## output
declare -A m A a A 0
sh: line 1: nothing: unbound variable
sh: line 1: nothing: unbound variable
sh: line 1: nothing: unbound variable
sh: line 2: closed: ambiguous redirect
on

#### mistakes with arrays
a=(1 2); declare -A m=([k]=v)
a[-5]=x
a[1]=(x)
echo ${a[-5]}; unset 'a[-5]'; declare -A a; declare -a m; declare +a a
m[]=x
m+=(stray [j]=w); declare -p m; m=([a]=1 b); declare -p m
s=x; unset 's[1]'; unset 's[0]'; declare -p s; unset 'a[@]'; declare -p a; unset 1x; unset -v 1x; unset -fv a
readonly r=(1); unset r; declare r=2; ((r[0] = 1)); ((r++)); export 'a[1]'; mapfile r </dev/null; read -a m </dev/null
declare -a 'q=(1 "2 3")' w[2]=x; declare -p q w; declare -ai n=(1+1); n[0]+=3; n+=(2*2); echo ${n[@]}
## output
sh: line 2: a[-5]: bad array subscript
sh: line 3: a[1]: cannot assign list to array member
sh: line 4: a: bad array subscript

sh: line 4: unset: [-5]: bad array subscript
sh: line 4: declare: a: cannot convert indexed to associative array
sh: line 4: declare: m: cannot convert associative to indexed array
sh: line 4: declare: a: cannot destroy array variables in this way
sh: line 5: m[]: bad array subscript
declare -A m=([k]="v" [stray]="[j]=w" )
sh: line 6: m: b: must use subscript when assigning associative array
declare -A m=([a]="1" )
sh: line 7: unset: s: not an array variable
sh: line 7: declare: s: not found
declare -a a=()
sh: line 7: unset: `1x': not a valid identifier
sh: line 7: unset: cannot simultaneously unset a function and a variable
sh: line 8: unset: r: cannot unset: readonly variable
sh: line 8: declare: r: readonly variable
sh: line 8: r: readonly variable
sh: line 8: r: readonly variable
sh: line 8: export: `a[1]': not a valid identifier
sh: line 8: r: readonly variable
sh: line 8: read: m: not an indexed array
declare -a q=([0]="1" [1]="2 3")
declare -a w=([2]="x")
5 4

#### attributes of functions
f() { :; }; g() { :; }; readonly -f f; declare -f +r f; unset -f f; declare -fx g; declare -F; declare -Fx; declare -fp g; declare -fi g
function a=b { :; }; export -f a=b; export -f nothing; declare -f x=1; declare -Fp nothing; declare -F g nothing; echo $?
f() { echo new; }
FUNCNEST=3; r() { r; }; r
echo $?; shopt -s extdebug; declare -F g
## output
sh: line 1: declare: f: readonly function
sh: line 1: unset: f: cannot unset: readonly function
declare -fr f
declare -fx g
declare -fx g
g () 
{ 
    :
}
declare -fx g
sh: line 1: declare: -i: invalid option
sh: line 2: export: a=b: cannot export
sh: line 2: export: nothing: not a function
sh: line 2: declare: cannot use `-f' to make functions
sh: line 2: declare: nothing: not found
g
1
sh: line 3: f: readonly function
environment: line 4: r: maximum function nesting level exceeded (3)
1
g 1 environment

#### listing variables
f() { local a=1 b; local -a c=(x); local; local -p a; local -p HOME; }; f; local x
declare -u U=abc; declare -l L=ABC; declare -c C=abC; U+=d; declare -p U L C; declare -u | grep ' U='
zz=$'a\nb' zy='a b' zx=; set | grep '^z[xyz]='; declare | grep -c '^f ()'
set -o posix; readonly -a ra=(1); export ex=1; readonly -p | grep ' ra='; export -p | grep ' ex='
## output
declare -- a="1"
declare -- b
declare -a c=([0]="x")
declare -- a="1"
environment: line 1: local: HOME: not found
sh: line 1: local: can only be used in a function
declare -u U="ABCD"
declare -l L="abc"
declare -c C="Abc"
declare -u U="ABCD"
zx=
zy='a b'
zz=$'a\nb'
1
readonly -a ra=([0]="1")
export ex="1"

#### inheriting and unsetting locals
v=global; f() { local -I v; echo $v; local v=f; g; echo ${v-unset}; }; g() { unset v; echo ${v-unset}; }; f
shopt -s localvar_unset localvar_inherit; f; h() { declare -g v=set; local v=mine; declare -g v=again; }; h; echo $v
readonly r=1; i() { local r=2; }; i
## output
global
global
global
global
unset
unset
again
environment: line 3: local: r: readonly variable
status 1

#### variables that the shell keeps
alias foo=1 qux=2 sh=3; BASH_ALIASES[new]=4; echo ${!BASH_ALIASES[@]}; hash -p /bin/sh one; BASH_CMDS[two]=/bin/cat; echo ${!BASH_CMDS[@]}; hash
IGNOREEOF=3; shopt -o ignoreeof; set +o ignoreeof; echo ${IGNOREEOF-unset}; set -o ignoreeof; echo $IGNOREEOF
RANDOM=7; echo $RANDOM $RANDOM; SECONDS=100; echo $((SECONDS / 10)); BASH_ARGV0=name; echo $0; BASH_SUBSHELL=3; (echo $BASH_SUBSHELL)
[[ $EPOCHREALTIME == *.?????? && $EPOCHSECONDS -gt 0 && $SRANDOM && ${GROUPS[0]} == $(id -g) && $BASHOPTS == *:cmdhist:* ]] && echo fine $HISTCMD
POSIXLY_CORRECT=1; shopt -o posix; unset POSIXLY_CORRECT; shopt -o posix
mkdir b; ln -s "$SH" b/bash; b/bash -c 'echo ${BASH#$PWD}'; PATH=$PWD/b bash -c 'echo ${BASH#$PWD}'
## output
new foo sh qux
two one
hits	command
   0	/bin/cat
   0	/bin/sh
ignoreeof      	on
unset
10
19344 26956
10
name
4
fine 0
posix          	on
posix          	off
/b/bash
/b/bash

#### a long text, character by character
printf -v s '%0300d' 7; t=${s}é; for v in "$s" "$t" "$s"; do echo ${#v} ${v: -1} ${v:299:1}; done
s+=é; echo ${#s} ${s:300}
## output
300 7 7
301 é 7
300 7 7
301 é

#### lists in an operand
show() { printf '<%s>' "$@"; echo; }; set -- a 'b c'
for IFS in ' ' , ''; do show ${u:-$@}; show ${u:-"$@"}; show ${u:-$*}; show "${u:-$@}"; done; unset IFS
show "${u:-"a\b"}" "${u:-a\b}" "${u:-'q'}" `echo 'x\
y'`
a=(p q); declare -A m=([k]='v w'); show "${a[@]@K}" "${m[@]@k}" "${m[@]@K}" "${a[@]@A}" "${@@A}" "${a[@]@a}" "${m[@]:0:1}" "${@:0:2}" "${a[@]~}" "${u@A}"
declare -i n; echo "${n@A}"; (echo ${a[@]:1:-1}); (echo ${#/}); (echo ${1x}); (: ${3:=x}); (: ${!u}); u='a b'; (: ${!u}); (: ${u:})
## output
<a><b><c>
<a><b c>
<a><b><c>
<a><b c>
<a b c>
<a><b c>
<a><b c>
<a><b c>
<a><b c>
<a><b c>
<a><b c>
<a><b c>
<ab><a\b><'q'><xy>
<0 "p" 1 "q"><k><v w><k "v w" ><declare><-a><a=([0]="p" [1]="q")><set><--><'a'><'b c'><a><a><v w><sh><a><P><Q><>
declare -i n
sh: line 6: -1: substring expression < 0
sh: line 6: ${#/}: bad substitution
sh: line 6: ${1x}: bad substitution
sh: line 6: $3: cannot assign in this way
sh: line 6: u: invalid indirect expansion
sh: line 6: a b: invalid variable name
sh: line 6: ${u:}: bad substitution
status 1
