#### classes and named characters
for class in alpha digit alnum word upper lower space blank punct cntrl print graph xdigit ascii nosuch; do
	printf '%s ' $class; for c in a G 5 _ ' ' $'\n' . é; do [[ $c == [[:$class:]] ]] && printf 1 || printf 0; done; echo
done
t() { [[ $1 == $2 ]]; printf $?; }
t - '[[.hyphen.]]'; t a '[[=a=]]'; t ' ' '[[.space.]]'; t a '[[.nosuch.]]'; t ']' '[]]'; t a '[!]]'; t - '[a-]'; t '[' '['; t ']' '[\]]'; t '[a' '[a'; t b '[^a]'; echo
shopt -s nocasematch; t A '[a-c]'; t ABC 'a?c'; t É é; [[ ABC =~ ^a ]]; echo $?
## output
alpha 11000001
digit 00100000
alnum 11100001
word 11110001
upper 01000000
lower 10000001
space 00001100
blank 00001000
punct 00010010
cntrl 00000100
print 11111011
graph 11110011
xdigit 10100000
ascii 11111110
nosuch 00000000
00010000000
0000

#### extended patterns
shopt -s extglob
t() { [[ $1 == $2 ]]; printf $?; }
t abab '+(ab)'; t '' '*(a)'; t ac 'a?(b)c'; t b '@(a|b)'; t a '!(a)'; t ab '!(a)'; t 'a|' '@(a\||b)'; t ')' '@([)])'; t abc '@(a@(b|x))c'; t '@(a' '@(a'; echo
v=aabbcc; echo ${v##+(a)} ${v#+(a)} ${v%%+(c)} ${v%*(c)} ${v//+(b)/-} ${v/%@(c|cc)/X} ${v/#?(x)/Y} ${v//?(x)/.} ${v%%!(*a*)}
## output
0000100000
bbcc abbcc aabb aabbcc aa-cc aabbX Yaabbcc .a.a.b.b.c.c aa

#### regular expressions
t() { [[ $1 =~ $2 ]]; echo "$? ${BASH_REMATCH[*]}"; }
t abc '(a)(x)?(b|bc)'; t aaa 'a{,2}'; t aaa 'a+?'; t 'a b' '\<b\>'; t a1 '\w\S'; t ']' '[]]'; t '\' '[\]'; t b '[^a]'; t 'a)' 'a)'; t a.b '\.'; t ab "\\\`ab\\'"
t dog '[[=d=]]..'; t a-b 'a[[.-.]]b'; t éA1 '[[:alpha:]][[:upper:]][[:digit:]]'; t aB '[[:lower:]][[:alnum:]]'; t éé 'é+'; t a '*'; t a 'a{x}'; t a '('
[[ a.b =~ "a.b" && axb =~ a["x"]b && ! axb =~ a"."b ]]; echo $?
## output
0 abc a  bc
0 aa
0 aaa
0 b
0 a1
0 ]
0 \
0 b
0 a)
0 .
0 ab
0 dog
0 a-b
0 éA1
0 aB
0 éé
2 éé
2 éé
2 éé
0

#### files
mkdir -p a/b/c .h; touch a/f a/b/g .dot top UP; ln -s a link
shopt -s globstar; echo **; echo */**; echo a/**/; echo **/g; echo a/**/**/g; shopt -u globstar
p='a\/b/*'; echo $p; echo .*; echo [[:upper:]]*; echo a/[/]f; echo */f
shopt -s dotglob; echo *; shopt -u dotglob globskipdots; echo .*; shopt -s globskipdots nocaseglob; echo u*; shopt -u nocaseglob
GLOBIGNORE='t*:[[:upper:]]*:a/f'; echo * a/*; unset GLOBIGNORE
shopt -s nullglob; echo x none*; shopt -s failglob; echo none*
echo next; set -f; echo *
## output
UP a a/b a/b/c a/b/g a/f link top
a a/b a/b/c a/b/g a/f link link/b link/b/c link/b/g link/f
a/ a/b/ a/b/c/
a/b/g
a/b/g
a/b/c a/b/g
.dot .h
UP
a/[/]f
a/f link/f
.dot .h UP a link top
. .. .dot .h
UP
.dot .h a link a/b
x
sh: line 6: no match: none*
next
*

#### dots and extended patterns
touch .a .foo bar abcx; shopt -s extglob
echo @(.foo|b*) !(bar) ?(x).a *(.)foo; p='+(a|b[)*'; echo $p
shopt -u globskipdots; echo @(.?|b*)
## output
.foo bar abcx .a .foo
+(a|b[)*
.. .a bar

#### bytes in the C locale
v=aéz; LC_ALL=C; echo ${#v} ${v:3} ${v^^}; [[ é == ?? ]] && echo two; touch é; echo ??; LC_ALL=C.UTF-8; echo ?; IFS=é; set -- $v; echo $# "$*"
## output
4 z AéZ
two
é
é
2 aéz

#### replacing with the match
v=abc r='[&]'; echo ${v/b/$r} "${v/b/"$r"}" ${v//?/&\&} ${v/#a/&&} ${v/%c/\\&} ${v/} ${v//}; p=#a; echo ${v/$p/x} ${v^^[ab]} ${v@u}
shopt -u patsub_replacement; echo ${v/b/$r}; v=a/b; echo ${v///} ${v/#x/y} ${v/%x/y}
## output
a[b]c a[&]c a&b&c& aabc ab\c abc abc
xbc ABc Abc
a[&]c
ab a/b a/b
