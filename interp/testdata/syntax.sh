#### a delimiter that closes its substitution
cat >s <<'SCRIPT'
echo "$(cat <<'EOF'
it's (quoted) $x
EOF)"
x=$(cat <<-END
	$((1 + 1))
	END )
echo $x
echo $(cat <<E
short
E) after
cat <(cat <<END
process
END)
echo "$(cat <<END
END is not the end
END
)"
SCRIPT
"$SH" s 2>/dev/null
## output
it's (quoted) $x
2
short after
process
END is not the end

#### lines that follow their substitution
cat >s <<'SCRIPT'
echo $(cat <<END) "$(cat <<'TWO')"
one $((1))
END
two $x
TWO
echo end
SCRIPT
"$SH" s 2>/dev/null
## output
one 1 two $x
end

#### odd delimiters
cat <<END
joined
E\
ND
cat <<E"N"D
$kept \
END
cat <<${a}
text
${a}
cat <<''
empty

cat <<-'	X'
	tab
	X
echo $((1 << 2)) "<<not"; cat <<<here
## output
joined
$kept \
text
empty
tab
4 <<not
here

#### a here-document that the input ends
printf 'cat <<END\nno end' >s; "$SH" s; printf 'cat <<$a\nno end\n' >s; "$SH" s
## output
s: line 2: warning: here-document at line 1 delimited by end-of-file (wanted `END')
no end
s: line 2: warning: here-document at line 1 delimited by end-of-file (wanted `$a')
no end

#### the parts of an arithmetic for
for header in 'i=0; i<3' 'i=0, i<3; i++' 'i=0; i<3; i++; j++' 'i'; do "$SH" -c "for (($header)); do echo ran; break; done" sh; echo $?; done
for ((;;)); do break; done; for ((i = 0; i < $(echo 1; :); i++)) { echo $i; }; for ((i = 1 +; ; )); do :; done
## output
sh: -c: line 1: syntax error: arithmetic expression required
sh: -c: line 1: syntax error: `((i=0; i<3))'
2
sh: -c: line 1: syntax error: arithmetic expression required
sh: -c: line 1: syntax error: `((i=0, i<3; i++))'
2
sh: -c: line 1: syntax error: `;' unexpected
sh: -c: line 1: syntax error: `((i=0; i<3; i++; j++))'
2
sh: -c: line 1: syntax error: arithmetic expression required
sh: -c: line 1: syntax error: `((i))'
2
0
sh: line 2: ((: i = 1 +: syntax error: operand expected (error token is "+")
status 1

#### brackets in a list
show() { printf '<%s>' "$@"; echo; }
a=([not found] x); show "${a[@]}"; a=(echo [ ok ] [a] [1 + 1]=two); show "${a[@]}"
declare -A m=([a b]=1 [c.d]=2); show "${m[a b]}" "${m[c.d]}"; declare -a d=([x y] # comment
	z); show "${d[@]}"; b[1 + 1]=x; show "${!b[@]}"
## output
<[not found]><x>
<echo><[ ok ]><two>
<1><2>
<[x y]><z>
<2>

#### a mistake in a list costs one line
printf '%s\n' 'a=(x | y); echo same line' 'echo next $?' >s; "$SH" s 2>/dev/null; . ./s 2>/dev/null
## output
next 1
next 1

#### a function may have a builtin's name
for name in export declare typeset local readonly let; do
	"$SH" -c "$name() { echo mine \"\$@\"; }; $name a=1 b; function $name { echo again; }; $name"
done
## output
mine a=1 b
again
mine a=1 b
again
mine a=1 b
again
mine a=1 b
again
mine a=1 b
again
mine a=1 b
again

#### where the input ends too soon
for text in 'if true; then\n\n:\n' 'f() {\n:\n' 'echo "open\n\n' ':\necho $(a\n\n' 'case a in\n'; do
	printf "$text" >s; "$SH" s 2>&1 | grep -o '^s: line [0-9]*' | head -1
done
## output
s: line 4
s: line 3
s: line 1
s: line 4
s: line 2

#### unexpected tokens
for text in 'a; )' 'fi' 'a | &' 'a > ;' '(a) b' 'a(b' 'a ;; b' 'case a do' 'echo @(a)'; do
	"$SH" -c "$text" 2>&1 | grep -o "token \`[^']*'"
done
"$SH" -c 'f() a' 2>/dev/null; echo $?; eval 'if' 2>/dev/null; echo $?; { x=`if`; } 2>/dev/null; echo $?
## output
token `)'
token `fi'
token `&'
token `;'
token `b'
token `b'
token `;;'
token `do'
token `('
2
2
2

#### what the grammar allows
exec 2>&1
! ! true; echo $?; !; echo $?; ! !; echo $?; !(false); echo $?
if (()); then echo yes; else echo no; fi; ((echo a) | cat); echo $((echo b) ) $[1 + 2]
{ time -p -- echo c; time -- echo d | cat; time ! false; time; } 2>/dev/null
f() { echo f; } && f; >out export v=1; echo $v; echo 99999999999>out; cat out
[[ ! a == b && (c || ! d) && a =~ ^(a|b c)$ ]]; echo $?; let x=(1+2) y=x*2; echo $y; eval z=(1 2); echo ${z[1]}
printf '%s\n' $'\x{41}\x{100}' $'a\cA\c?' $"text" | od -c | head -1; echo a\
b $\
v ${v\
}
## output
0
1
0
0
no
a
b 3
c
d
f
1
99999999999
0
6
2
0000000   A  \n   a 001 177  \n   t   e   x   t  \n
ab 1 1

#### lines are counted as bash counts them
echo $LINENO "
" $LINENO
x=$(
echo $LINENO
); echo $x
f()
{
	echo $LINENO ${BASH_LINENO[0]}; caller; caller 0; caller 9; caller x
}
f
eval 'echo $LINENO
echo $LINENO'
## output
1 
 1
5
8 10
10 NULL
environment: line 8: caller: x: invalid number
caller: usage: caller [expr]
12
13

#### aliases that hold grammar
shopt -s expand_aliases
alias h='head -n 1' run='command ' say='echo said' open='{ ' close='}' loop='for x in 1 2; do' self='self x' two='echo 1; echo 2' cs='case a in'
seq 3 | h>out; cat out
run say it
open say a; close
loop say $x; done
self
true && two
if true; then open say b; close; fi
set -o posix
echo $(say c) $(cs a) echo d;; esac)
set +o posix
alias -- -x=y; alias -- -x; alias 'a b=c' nothing; unalias nothing; unalias; unalias -a; alias
## output
1
said it
said a
said 1
said 2
sh: line 7: self: command not found
1
2
said b
said c d
alias -- -x='y'
sh: line 13: alias: `a b': invalid alias name
sh: line 13: alias: nothing: not found
sh: line 13: unalias: nothing: not found
unalias: usage: unalias [-a] name [name ...]

#### POSIX mode
set -o posix
HOME=/h; echo a=~/x "${u:-it's}" "${u:+'}'}"
v=1 :; echo $v; alias a=b; alias a; type :; shift 5
(. nothing; echo never); (set -o nosuch; echo never); (: <missing; echo never); (readonly r; r=1; echo never); (eval 'fi' 2>/dev/null; echo never)
(a-b() { :; }; echo never); (exit() { :; }; echo never); command set -o nosuch; echo on
## output
a=~/x it's '}
1
a='b'
: is a special shell builtin
sh: line 3: shift: 5: shift count out of range
sh: line 4: .: nothing: file not found
sh: line 4: set: nosuch: invalid option name
sh: line 4: missing: No such file or directory
sh: line 4: r: readonly variable
sh: line 5: `a-b': not a valid identifier
sh: line 5: `exit': is a special builtin
sh: line 5: set: nosuch: invalid option name
on

#### printing functions
f() {
	for ((i = 0; i < 2; i++)); do continue; done
	until false; do break; done
	select x in a; do :; done
	case $1 in a | b) ;; (c) : ;& *) : ;;& esac
	if a; then b; elif c; then d; else e; fi
	(a; b) | c && ! d || e &
	time -p a 2>&1 >f <&- {fd}<g
	coproc N { a; }
	g() (a)
	[[ ! (-f a || b < c) ]]; ((i++)); x=(a  b) y
	cat <<'A' | cat <<-B
one
A
	two
	B
}
declare -f f | tr -d ' \n;'; echo; eval "$(declare -f f)"; export -f f; "$SH" -c 'type -t f'
## output
f(){for((i=0i<2i++))docontinuedoneuntilfalsedobreakdoneselectxinado:donecase$1ina|b)c):&*):&esacifathenbelseifcthendelseefifi(ab)|c&&!d||e&time-pa2>&1>f0>&-{fd}<gcoprocN{a}functiong(){(a)}[[!(-fa||b<c)]]((i++))x=(ab)ycat<<'A'|oneAcat<<-BtwoB}
function

#### braces and their limits
echo {a..e..2} {3..-1} {01..10..3} {-02..1} {a,b}{1,2} {a} {1..a} {a..b..c} {,} x{} {a,{b,c}d} "{a,b}" {a\,b,c} {Z..a} {1..2..3..4}
set +B; echo {a,b}; set -B; declare v={a,b}; echo $v
## output
a c e 3 2 1 0 -1 01 04 07 10 -02 -01 000 001 a1 a2 b1 b2 {a} {1..a} {a..b..c} x{} a bd cd {a,b} a,b c Z [  ] ^ _ ` a {1..2..3..4}
{a,b}
b

#### carriage returns and stray bytes stay
printf 'echo a\r\necho '"'"'\377\r'"'"' "\376"\ncat <<E\n\r\nE\n' >s; "$SH" s | od -c; printf 'cd x\r\n' >s; "$SH" s; echo $?
## output
0000000   a  \r  \n 377  \r     376  \n  \r  \n
0000012
s: line 1: cd: $'x\r': No such file or directory
1

#### grammar in aliases and backquotes, deep in a word
shopt -s expand_aliases; set -o posix; alias open='{ ' close='}'; v='a\b'
x=$(open
echo in; close); echo $x
echo ${v//"`printf %s \\`"/}
echo ${v//`printf %s "\\\\\\\\"`/}
## output
in
ab
ab
