#### defaults and alternates
u=; printf '[%s]' "${n-a b}" ${n-a b} "${u-x}" "${u:-x}" "${u+y}" "${u:+y}" ${n:='p q'} "$n" "${m:-'kept'}" ${m:-"a  b"}; echo
## output
[a b][a][b][][x][y][][p][q][p q]['kept'][a  b]

#### required
f() { : "${1:?needs a name}"; }; (f); (: ${none?}); e=; : ${e:?}; echo no
## output
environment: line 1: 1: needs a name
sh: line 1: none: parameter not set
sh: line 1: e: parameter null or not set
status 127

#### trimming
p=/src/app/main.tar.gz; echo "${p##*/} ${p#*/} ${p%.*} ${p%%.*} ${p%"*"} ${p#/[rs]??}"; q='*.'; echo "${p##$q} ${p##"$q"}"
## output
main.tar.gz src/app/main.tar.gz /src/app/main.tar /src/app/main /src/app/main.tar.gz /app/main.tar.gz
gz /src/app/main.tar.gz

#### replacing
s=banana; echo ${s/a/A} ${s//a/A} ${s/#b/B} ${s/%a/Z} ${s//[an]} ${s/n*/} ${s/#/>} ${s//?/&-} "${s//a/\&}" "${s//a/"&"}"; r='<&>'; echo ${s/nan/$r} "${s/nan/"$r"}"; x=a/b/c; echo ${x//\//_} ${x////_}
## output
bAnana bAnAnA Banana bananZ b ba >banana b-a-n-a-n-a- b&n&n& b&n&n&
ba<nan>a ba<&>a
a_b_c a_b_c

#### substrings
s=abcdéf; echo ${s:1} ${s:1:2} ${s: -2} ${s:(-3):2} ${s:1:-1} "[${s:9}]" ${#s} ${s:1+1:2*1}; LC_ALL=C; echo ${#s}; echo ${s:3:-9}
## output
bcdéf bc éf dé bcdé [] 6 cd
7
sh: line 1: -9: substring expression < 0
status 1

#### case and transforms
s='héllo wOrld'; echo "${s^} ${s^^} ${s,,} ${s^^[lo]} ${s~~} ${s@U} ${s@u} ${s@Q}"; t=$'a\tb'; e='x\ny'; echo ${t@Q} "${e@E}"; declare -rx z=1; echo ${z@a} ${z@A}
## output
Héllo wOrld HÉLLO WORLD héllo world héLLO wOrLd HÉLLO WoRLD HÉLLO WORLD Héllo wOrld 'héllo wOrld'
$'a\tb' x
y
rx declare -rx z='1'

#### indirection
a=b b=c arr=(x y) pre_1=1 pre_2=2; r='arr[1]' all='arr[@]' n=2; set -- p q; echo ${!a} ${!r} "${!all}" ${!n} ${!#} ${!pre_*} ${!a:-d} ${!a/c/C}; bad='a b'; echo ${!bad}
## output
c y x y q q pre_1 pre_2 c C
sh: line 1: a b: invalid variable name
status 1

#### positional parameters
set -- a 'b c' '' d; printf '[%s]' "$@" / $@ / "$*" / "x$@y" / "${@:2:2}" "${@: -1}" "${#@}" "${@^}"; echo; IFS=:; echo "$*"; set --; printf '[%s]' "$@" "$@"x "${@:-none}"; echo
## output
[a][b c][][d][/][a][b][c][d][/][a b c  d][/][xa][b c][][dy][/][b c][][d][4][A][B c][][D]
a:b c::d
[x][none]

#### splitting
v=' a  b:c::d: '; printf '[%s]' $v; echo; IFS=:; printf '[%s]' $v; echo; IFS=': '; printf '[%s]' $v x$v""; echo; IFS=; printf '[%s]' $v; echo; unset IFS; printf '[%s]' $v; echo
## output
[a][b:c::d:]
[ a  b][c][][d][ ]
[a][b][c][][d][x][a][b][c][][d][]
[ a  b:c::d: ]
[a][b:c::d:]

#### nounset
set -u; a=(); echo "${a[@]}" "${n-ok}" "$@" ${#a[@]}; (echo $1); (echo ${a[0]}); (echo $((n + 1))); echo $nothing; echo no
## output
ok 0
sh: line 1: $1: unbound variable
sh: line 1: a[0]: unbound variable
sh: line 1: n: unbound variable
sh: line 1: nothing: unbound variable
status 127

#### bad substitution
echo ${a b}
echo next $?
## output
sh: line 1: ${a b}: bad substitution
next 1

#### braces
echo a{b,c{d,e}}f {1..5} {05..1..2} {a..e..2} {x} {,}y '{a,b}' {a,b}{1,2}; v=1; echo {$v,2} {1..$v}
## output
abf acdf acef 1 2 3 4 5 05 03 01 a c e {x} y y {a,b} a1 a2 b1 b2
1 2 {1..1}

#### tilde
HOME=/h; v=~/a:~/b; echo ~ ~/x "~" \~ a~ $v x=~ ~nobody-at-all ${n:-~}; cd /; cd /usr; echo ~+ ~-
## output
/h /h/x ~ ~ a~ /h/a:/h/b x=/h ~nobody-at-all /h
/usr /

#### bytes that are not UTF-8
s=$'a\xff\xfeb'; echo ${#s}; printf %s "${s:1:1}${s/b/c}" | od -An -tx1; printf '%q\n' "$s"; [[ $s == a??b ]] && echo matches
## output
4
 ff 61 ff fe 63
$'a\377\376b'
matches

#### dollar quotes
printf '[%s]' $'a\'b' $'\101\x42\u00e9\cA' $"plain" "$'x'" | cat -v; echo
## output
[a'b][ABM-CM-)^A][plain][$'x']

#### globs
touch a.go b.go .h.go 'c d.txt'; mkdir -p s/t; touch s/t/u.go; echo *.go .*.go [!a].go *.none '*'.go */; p='*.txt'; printf '[%s]' $p "$p"; echo
shopt -s globstar nullglob dotglob extglob
echo **/*.go *.none !(*.go|s) @(a|b).+(g|o); shopt -s failglob
echo *.none
echo $?
## output
a.go b.go .h.go b.go *.none *.go s/
[c d.txt][*.txt]
.h.go a.go b.go s/t/u.go c d.txt a.go b.go
sh: line 4: no match: *.none
1
