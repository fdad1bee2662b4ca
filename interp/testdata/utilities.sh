#### the directory stack
mkdir a b c; cd ~/../project; s() { "$@" | sed "s,${PWD%/project*}/project,.,g"; }
pushd; popd; pushd +1; pushd a >/dev/null; pushd ../b >/dev/null; pushd -n ../c >/dev/null; s dirs -v; s dirs -p; s dirs -1; s echo ~1 ~-0 ~+ ~- ~9
dirs +9; popd +9; pushd -x; dirs x; popd x; pushd a b; pushd missing
pushd +2 >/dev/null; s dirs -l; pushd >/dev/null; popd -n >/dev/null; DIRSTACK[1]=/usr; s dirs; popd; dirs -c; dirs; pushd - >/dev/null; s dirs
## output
sh: line 2: pushd: no other directory
sh: line 2: popd: directory stack empty
sh: line 2: pushd: directory stack empty
 0  ./b
 1  ../c
 2  ./a
 3  .
./b
../c
./a
.
./a
../c . ./b ./a ~9
sh: line 3: dirs: 9: directory stack index out of range
sh: line 3: popd: +9: directory stack index out of range
sh: line 3: pushd: -x: invalid number
pushd: usage: pushd [-n] [+N | -N | dir]
sh: line 3: dirs: x: invalid option
dirs: usage: dirs [-clpv] [+N] [-N]
sh: line 3: popd: x: invalid argument
popd: usage: popd [-n] [+N | -N]
sh: line 3: pushd: too many arguments
sh: line 3: pushd: missing: No such file or directory
./a . ./b ../c
. /usr ../c
/usr ../c
/usr
. /usr

#### cd
mkdir -p real/sub; ln -s real/sub link; cd link; echo ${PWD##*/}; basename "$(pwd -P)"; cd ..; cd -P link; echo ${PWD##*/}; cd ../..
CDPATH=real cd sub; cd -; cd a b; cd missing/..; (unset HOME OLDPWD; cd; cd -); shopt -s cdable_vars; v=/usr; cd v; cd -x 2>/dev/null; pwd -x
cd "$OLDPWD"; (cd real; touch here; cd missing; echo *; cat here); echo ~root ~nosuchuser
## output
link
sub
sub
$WORK/project/real/sub
$WORK/project
sh: line 2: cd: too many arguments
sh: line 2: cd: missing/..: No such file or directory
sh: line 2: cd: HOME not set
sh: line 2: cd: OLDPWD not set
/usr
sh: line 2: pwd: -x: invalid option
pwd: usage: pwd [-LP]
sh: line 3: cd: missing: No such file or directory
here sub
/root ~nosuchuser

#### hash, type and enable
hash; hash sh nosuch; hash -t sh; hash -t sh nosuch; hash -l; type sh; hash -d sh; hash -d; hash -r; hash -l; set +h; hash; set -h
enable -n echo; type -t echo; enable -n; enable echo nosuch; enable -s | head -2; enable -a | wc -l
shopt -s expand_aliases; alias sh=x; sh() { :; }; type -a sh | head -3; type -P sh; type -ft if; type /bin/sh nosuch; command -V cd nosuch; command -pv cat; command -p true; command -p nosuch
builtin nosuch; builtin; command; builtin echo in; help -s pwd; help nosuch 2>/dev/null; echo $?; help | grep -c . >/dev/null; times | wc -l
## output
hash: hash table empty
sh: line 1: hash: nosuch: not found
/usr/bin/sh
sh	/usr/bin/sh
sh: line 1: hash: nosuch: not found
builtin hash -p /usr/bin/sh sh
sh is hashed (/usr/bin/sh)
sh: line 1: hash: -d: option requires an argument
sh: line 1: hash: hashing disabled
file
enable -n echo
sh: line 2: enable: nosuch: not a shell builtin
enable .
enable :
61
sh is aliased to `x'
sh is a function
sh () 
/usr/bin/sh
keyword
/bin/sh is /bin/sh
sh: line 3: type: nosuch: not found
cd is a shell builtin
sh: line 3: command: nosuch: not found
/bin/cat
sh: line 3: nosuch: command not found
sh: line 4: builtin: nosuch: not a shell builtin
in
pwd: pwd [-LP]
1
2

#### complete
complete -o nospace -d -A signal -W 'a b' -P p -S s -X x -F f one; complete -p one; compopt +o nospace -o filenames one; complete -p one
complete -D -C cmd; complete -p -D; complete -r one; complete -p one; complete -A nosuch x; complete -o nosuch x; compopt -o nospace; compopt -o nospace nosuch; complete -r; complete
complete -d 2>/dev/null; echo $?
## output
complete -o nospace -d -A signal -W 'a b' -P 'p' -S 's' -X 'x' -F f one
complete -o filenames -d -A signal -W 'a b' -P 'p' -S 's' -X 'x' -F f one
complete -C 'cmd' -D
sh: line 2: complete: one: no completion specification
sh: line 2: complete: nosuch: invalid action name
sh: line 2: complete: nosuch: invalid option name
sh: line 2: compopt: not currently executing completion function
sh: line 2: compopt: nosuch: no completion specification
2

#### compgen's actions
mkdir dir; touch dirt; printf '#!/bin/sh\n' >prog; chmod +x prog; alias zza=1; zzf() { :; }; zzv=1; export zze=1; zzr=(1); enable -n times
for action in alias function variable export arrayvar command; do compgen -A $action zz; done
compgen -d d; compgen -f d | sort; compgen -c ./p; compgen -b ec; compgen -k whi; compgen -A disabled; compgen -A enabled ti; compgen -A setopt pipe; compgen -A shopt nullg; compgen -A signal SIGIN
compgen -u root; compgen -g root; compgen -G 'p*'; compgen -o default -W x pr; compgen -o dirnames d; compgen -o plusdirs -W dx d; compgen -W 'aa ab' -X '&b' a; compgen -W 'aa ab' -X '!*b'
f() { COMPREPLY=("$2" z); }; compgen -F f w 2>/dev/null; compgen -C 'echo out; :' w 2>/dev/null; compgen; compgen -W a b; echo $?
## output
zza
zzf
zze
zzr
zzv
zze
zzr
zza
zzf
dir
dir
dirt
./prog
echo
while
times
pipefail
nullglob
SIGINT
root
root
prog
prog
dir
dx
dir
aa
ab
w
z
out
1

#### read's options
show() { printf '<%s>' "$@"; echo; }
read x <<<'a b\ '; show "$x"; read -n 2 x <<<éab; show $x; read -N 3 x y <<<$'a\nb'; show "$x"; read -d '' x < <(printf 'a\0b'); show $x; read x <<<$'a\\\nb'; show $x
read -t 0 </dev/null; echo $?; read -t x; read -n x; read -u 9; read -u x; read 1x; read -a 'a[1]'; read x 0>f; read -sp prompt x <<<quiet; show $x; read -z 2>/dev/null
mapfile -t -s 1 -n 2 -O 1 -C 'echo at' -c 1 a < <(seq 5); declare -p a; mapfile -d , a <<<a,b; declare -p a; mapfile -n x; mapfile -c 0; mapfile 1x; declare -A m; mapfile m
## output
<a b>
<éa>
<a
b>
<a>
<ab>
0
sh: line 3: read: x: invalid timeout specification
sh: line 3: read: x: invalid number
sh: line 3: read: 9: invalid file descriptor: Bad file descriptor
sh: line 3: read: x: invalid file descriptor specification
sh: line 3: read: `1x': not a valid identifier
sh: line 3: read: `a[1]': not a valid identifier
sh: line 3: read: read error: 0: Bad file descriptor
<quiet>
at 1 2
at 2 3
declare -a a=([1]="2" [2]="3")
declare -a a=([0]="a," [1]=$'b\n')
sh: line 4: mapfile: x: invalid line count
sh: line 4: mapfile: 0: invalid callback quantum
sh: line 4: mapfile: `1x': not a valid identifier
sh: line 4: mapfile: m: not an indexed array
status 1

#### printf's conversions
printf '%5s|%-5s|%.2s|%c|%*d|%-*d|%.*f|%+d|% d|%05d|%.3d|%#o|%#x|%X|%u\n' a b cde fg 3 1 3 2 1 2.25 1 2 3 4 8 255 255 -1
printf '%e|%G|%g|%#g|%f|%f|%5.1f|%d|%d\n' 1.5 0.00001 100 1 inf nan "'a" 0x10 "'é"
for n in 1x 09 99999999999999999999; do printf '%d\n' $n; done; printf '%f\n' 1x; printf '%y'; printf '%'; printf '\x|\u|%b\n' '\x'; printf; printf -v 1x a
printf '%q %q %q %q %.2Q|%b|%b\n' '' 'a b,~' $'\t\xff' '#a' 'a b' '\0101\u00e9' 'a\cb'; echo; printf 'ab%n\n' n; echo $n
TZ=UTC printf '%(%F %T %j %a %-d %_m %^b %U %Z %Q)T\n' 86400; TZ=EST5 printf '%(%H)T\n' 0; printf '%(%Y)T' -2 | wc -c; printf '%(x)y\n'
echo -e 'a\tb\U0001F600\x41\cgone'; echo -nE 'a\n'; echo; shopt -s xpg_echo; echo 'a\tb'; echo x >&-
## output
    a|b    |cd|f|  1|2  |2.2|+1| 2|00003|004|010|0xff|FF|18446744073709551615
1.500000e+00|1E-05|100|1.00000|inf|nan| 97.0|16|233
sh: line 3: printf: 1x: invalid number
1
sh: line 3: printf: 09: invalid octal number
0
sh: line 3: printf: warning: 99999999999999999999: Numerical result out of range
9223372036854775807
sh: line 3: printf: 1x: invalid number
1.000000
sh: line 3: printf: `y': invalid format character
sh: line 3: printf: `%': missing format character
sh: line 3: printf: missing hex digit for \x
sh: line 3: printf: missing unicode digit for \u
sh: line 3: printf: missing hex digit for \x
\x|\u|\x
printf: usage: printf [-v var] format [arguments]
sh: line 3: printf: `1x': not a valid identifier
'' a\ b\,~ $'\t\377' \#a a\ |Aé|a
ab
2
1970-01-02 00:00:00 002 Fri 2  1 JAN 00 UTC %Q
19
4
sh: line 5: printf: warning: `y': invalid time format specification
%(x)y
a	b😀Aa\n
a	b
sh: line 6: echo: write error: Bad file descriptor
status 1

#### test's grammar
t() { test "$@"; printf $?; }; touch old; echo x >new; touch -d yesterday old; ln -s new link; mkfifo fifo; mkdir -m 1755 dir
t; t ''; t ! a; t a -a ''; t '' -o a; t '(' a ')'; t ! a = a; t a = a -a '(' b != b -o ! -z c ')'; t a '<' b; t a '>' b; t 1 -ne 2 -a 2 -le 2 -a 3 -ge 2 -a 1 -lt 2; echo
t new -nt old; t new -ot old; t new -ef link; t -h link; t -p fifo; t -k dir; t -s new; t -O new; t -G new; t -u new; t -g new; t -c /dev/null; t -x dir; t -t 9; t -o noglob; t -v 1; t -e /dev/fd/9; t -r /dev/stdin; echo
t a b; t a b c; t a -eq 1; t 1 -eq b; t a b c d e; t '(' a -a b -a c; t a -a b -a c -a; [ a; echo; [[ 1+ -eq 1 ]]
## output
11110010010
010000000110011010
environment: line 1: test: a: unary operator expected
2environment: line 1: test: b: binary operator expected
2environment: line 1: test: a: integer expression expected
2environment: line 1: test: b: integer expression expected
2environment: line 1: test: too many arguments
2environment: line 1: test: `)' expected
2environment: line 1: test: argument expected
2sh: line 4: [: missing `]'

sh: line 4: [[: 1+: syntax error: operand expected (error token is "+")
status 1

#### leaving loops and shells
break; for x in 1; do continue 0; done; for x in 1 2; do for y in 1 2; do continue 5; done; done; (for x in 1; do break x; done); echo $?
(exit x); echo $?; (exit 1 2); echo $?; shift x; shift -1; shift 9; echo $?; f() { return x; }; f; echo $?
for 1x in a; do :; done 2>/dev/null; readonly r; for r in a; do :; done; let; let 1+; (: $((1 ? : 2))); (: $((1 ? 2 :))); v=v; (: $((v)))
## output
sh: line 1: break: only meaningful in a `for', `while', or `until' loop
sh: line 1: continue: 0: loop count out of range
sh: line 1: break: x: numeric argument required
128
sh: line 2: exit: x: numeric argument required
2
sh: line 2: exit: too many arguments
1
sh: line 2: shift: x: numeric argument required
sh: line 2: shift: -1: shift count out of range
1
environment: line 2: return: x: numeric argument required
2
sh: line 3: r: readonly variable
sh: line 3: let: expression expected
sh: line 3: let: 1+: syntax error: operand expected (error token is "+")
sh: line 3: 1 ? : 2: expression expected (error token is ": 2")
sh: line 3: 1 ? 2 :: expression expected (error token is ":")
sh: line 3: v: expression recursion level exceeded (error token is "v")
status 1

#### descriptors
exec {a}>f {b}<f; echo $((a >= 10)) $((b > a)); echo text >&$a; read -u $b x; echo $x; exec {a}>&- 4<&$b-; echo >&$a; cat <&4; v='a b'; echo >$v; echo 2>&x; : <''
echo both >&g; echo more &>>g; cat g; set -C; echo >g; echo >|g; echo >/dev/null; echo new >h; cat /dev/fd/7; echo out >/dev/stdout; echo >/dev/fd/7
shopt -s varredir_close; : {c}>i; echo >&$c; readonly r; : {r}>j; printf -v big '%05000d' 1; wc -c <<<$big; echo "$(<h)" "$(<missing)" "$(printf 'a\0b')"
## output
1 1
text
sh: line 1: $a: Bad file descriptor
sh: line 1: $v: ambiguous redirect
sh: line 1: x: ambiguous redirect
sh: line 1: : No such file or directory
both
more
sh: line 2: g: cannot overwrite existing file
cat: /dev/fd/7: No such file or directory
out
sh: line 2: /dev/fd/7: No such file or directory
sh: line 3: $c: Bad file descriptor
sh: line 3: r: readonly variable
sh: line 3: r: cannot assign fd to variable
5001
sh: line 3: missing: No such file or directory
sh: line 3: warning: command substitution: ignored null byte in input
new  ab

#### TIMEFORMAT
for TIMEFORMAT in '%% %0R %0lU' '' '%z' 'a%'; do time :; done; TIMEFORMAT=%P; { time :; } 2>&1 | grep -c '\.'
## output
% 0 0m0s
sh: line 1: TIMEFORMAT: `z': invalid format character
a%
1

#### the options of set and shopt
set -o nosuch; set -Z 2>/dev/null; set +o | grep glob; shopt -su x; shopt nosuch; shopt -po noglob; shopt -s | grep -c sourcepath; shopt -p extglob; shopt -q extglob; echo $?
set -o vi; set -o emacs; shopt -o vi; set -a; f() { :; }; declare -Fx; g() { local -; set -o pipefail +a; }; g; shopt -o pipefail allexport
## output
sh: line 1: set: nosuch: invalid option name
set +o noglob
sh: line 1: shopt: cannot set and unset shell options simultaneously
sh: line 1: shopt: nosuch: invalid shell option name
set +o noglob
1
shopt -u extglob
1
vi             	off
declare -fx f
pipefail       	off
allexport      	on
status 1
