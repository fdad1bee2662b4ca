#### printf
printf '%5s|%-5s|%.2s|%05d|%+d|%x|%o|%5.2f|%e|%c|%%|%b|%q\n' a b cde 42 7 255 8 3.14159 1500 xyz 'a\tb' 'a b'; printf '%s=%s\n' a 1 b; printf -v v '%*d' 4 2; echo "$v"; printf '%d %d\n' "'a" x; TZ=UTC printf '%(%F %T)T\n' 86400
## output
    a|b    |cd|00042|+7|ff|10| 3.14|1.500000e+03|x|%|a	b|a\ b
a=1
b=
   2
sh: line 1: printf: x: invalid number
97 0
1970-01-02 00:00:00

#### echo
echo -n a; echo -e 'b\tc\x41\0102\c' d; echo -E '\n' -n; echo -- -x; echo -nx
## output
ab	cAB\n -n
-- -x
-nx

#### read
read a b <<<'  one two  three  '; echo "[$a][$b]"; IFS=: read -ra p <<<'x::y:'; declare -p p; read -r r <<<'a\ b'; read s t <<<'a\ b c'; echo "$r/$s"; read -d , u <<<'u,v'; read -n 2 v <<<abc; read -N 3 w <<<$'a\nbc'; echo "$u $v $w"
printf 'end' | { read x; echo $? $x; }; read -t 0.05 y < <(sleep 0.3); echo $?; read 1x; printf '1\n2\n3\n' >f; { read a; head -n 1; } <f
## output
[one][two  three]
declare -a p=([0]="x" [1]="" [2]="y")
a\ b/a b
u ab a
b
1 end
142
sh: line 2: read: `1x': not a valid identifier
2

#### mapfile
mapfile -t a <<<$'x\ny\nz'; mapfile -t -s 1 -n 1 -O 5 a <<<$'p\nq\nr'; readarray -d '' b < <(printf 'a b\0c\0'); declare -p a b
## output
declare -a a=([0]="x" [1]="y" [2]="z" [5]="q")
declare -a b=([0]="a b" [1]="c")

#### getopts
while getopts ab:c o -ac -b1 -b 2 -x -- -a; do echo "$o ${OPTARG-} $OPTIND"; done; OPTIND=1; getopts :b: o -b; echo $o $OPTARG
## output
a  1
c  2
b 1 3
b 2 5
sh: illegal option -- x
?  6
: b

#### directories
mkdir -p a/b; ln -s a/b l; HOME=$PWD; cd l; dirs; basename $(pwd -P); cd ..; pushd a; pushd b; dirs -v; pushd +2; popd; popd; popd; cd none; cd - >/dev/null; CDPATH=~/a; cd b
## output
~/l
b
~/a ~
~/a/b ~/a ~
 0  ~/a/b
 1  ~/a
 2  ~
~ ~/a/b ~/a
~/a/b ~/a
~/a
sh: line 1: popd: directory stack empty
sh: line 1: cd: none: No such file or directory
$WORK/project/a/b

#### type and command
f() { :; }; type -t f cd if sh none; command -v f cd; type cd if none; command -V echo; echo() { :; }; command echo real; builtin echo too; hash -p /bin/true mine; hash -t mine; hash none
## output
function
builtin
keyword
file
f
cd
cd is a shell builtin
if is a shell keyword
sh: line 1: type: none: not found
echo is a shell builtin
real
too
/bin/true
sh: line 1: hash: none: not found
status 1

#### set and shopt
set -o pipefail -f -- a b; echo $- $#; shift 3; echo $?; shopt -p nullglob; shopt -q extglob; echo $?; set +o | grep pipefail; shopt -s none; set -o none; set -q
## output
fhBc 2
1
shopt -u nullglob
1
set -o pipefail
sh: line 1: shopt: none: invalid shell option name
sh: line 1: set: none: invalid option name
sh: line 1: set: -q: invalid option
set: usage: set [-abefhkmnptuvxBCEHPT] [-o option-name] [--] [-] [arg ...]
status 2

#### umask and ulimit
umask 027; umask -S; umask g+w; umask; touch f; stat -c %a f; (ulimit -n 64; ulimit -n; sh -c 'ulimit -n'); ulimit -n x
## output
u=rwx,g=rx,o=
0007
660
64
64
sh: line 1: ulimit: x: invalid number
status 1

#### kill
kill -l 9 TERM 130; kill -s NONE $$; kill %3; kill
## output
KILL
15
INT
sh: line 1: kill: NONE: invalid signal specification
sh: line 1: kill: %3: no such job
kill: usage: kill [-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]
status 2

#### compgen
f_a() { :; }; v_a=1 v_b=2; mkdir dir; touch doc; compgen -A function f_; compgen -v v_; compgen -d d; compgen -W 'ab ac b' -P '<' -X '*c' a; complete -o nospace -F f_a tool; complete -p tool; compgen -W a z; echo $?
## output
f_a
v_a
v_b
dir
<ab
complete -o nospace -F f_a tool
1

#### a snapshot restores the session
shopt -s expand_aliases; alias hi='echo hello'; f() { echo "f $V"; }; export V='a b'; { shopt -p; set +o; declare -f; alias -p; declare -p V; } >snap
"$SH" -c $'source ./snap\nhi; f'
## output
hello
f a b

#### complete lists its rules after --
complete -W word tool; complete --
## output
complete -W 'word' tool
