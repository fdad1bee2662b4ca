#### indexed arrays
a=(one 'two words' [5]=five six); a+=(seven); a[1]+=!; unset 'a[0]'; echo ${#a[@]} "${!a[@]}" "${a[-1]}" "${a[@]:5:2}" ${#a[1]} "${a[@]/e/E}"; declare -p a; a[-20]=x
## output
4 1 5 6 7 seven five six 10 two words! fivE six sEven
declare -a a=([1]="two words!" [5]="five" [6]="six" [7]="seven")
sh: line 1: a[-20]: bad array subscript
status 1

#### associative arrays
declare -A m=([b]=2 ['a key']=1 [c.d]=3); k='x]y'; m[$k]=4; ((m[b]++, m[new] += 2)); unset 'm[c.d]'; for k in "${!m[@]}"; do echo "$k=${m[$k]}"; done; declare -p m; [[ -v m[b] && ! -v m[z] ]] && echo set
declare -A p=(k1 v1 k2); echo "${p[@]@K}"
## output
b=3
new=2
a key=1
x]y=4
declare -A m=([b]="3" [new]="2" ["a key"]="1" ["x]y"]="4" )
set
k1 "v1" k2 "" 

#### keys are not expanded twice
declare -A m; k='$(echo ran >&2)'; m[$k]=1; ((m[$k]++)); echo "${m[$k]}" "${!m[@]}"
## output
2 $(echo ran >&2)

#### namerefs
push() { local -n list=$1; list+=("$2"); }; a=(x); push a y; echo "${a[@]}"; declare -n r=a[1]; r=z; echo $r ${a[1]}; declare -n s=t; s=1; echo $t ${!s}; unset s; echo "[$t]"; unset -n s; declare -p s; declare -n me=me
## output
x y
z z
1 t
[]
sh: line 1: declare: s: not found
sh: line 1: declare: me: nameref variable self references not allowed
status 1

#### attributes
declare -i n=2+3; n+=4*2; declare -l l=AB; declare -u u=ab; l+=C; echo $n $l $u; declare +i n; n+=1; declare -p n l; readonly r=1; unset r; declare r=2; r=3
echo $?
## output
13 abc AB
declare -- n="131"
declare -l l="abc"
sh: line 1: unset: r: cannot unset: readonly variable
sh: line 1: declare: r: readonly variable
sh: line 1: r: readonly variable
1

#### dynamic scope
x=global; show() { echo ${x-unset}; }; f() { local x=f; show; g; show; }; g() { local x; show; x=g; declare -g y=made; }; f; echo $x $y; local z
## output
f
unset
f
global made
sh: line 1: local: can only be used in a function
status 1

#### assignments before a command
show() { echo "$v"; env | grep ^v=; }; v=old; v=new show; echo $v; v=1 w=$v env | grep '^[vw]=' | sort; v=kept eval 'echo $v'; IFS=, read a b <<<1,2; echo $a $b "${#IFS}"
## output
new
v=new
old
v=1
w=1
kept
1 2 3

#### export
export A=1 B; B=2; C=3; export -n A; set -a; D=4; set +a; env | grep '^[A-D]=' | sort; f() { echo exported $1; }; export -f f; "$SH" -c 'f yes'; export -p | grep ' B='; export 1a
## output
B=2
D=4
exported yes
declare -x B="2"
sh: line 1: export: `1a': not a valid identifier
status 1

#### local options
f() { local -; set -f; echo $-; }; f; echo $-
## output
fhBc
hBc

#### the call stack
cat >lib.sh <<'END'
inner() { echo "${FUNCNAME[*]} ${BASH_SOURCE[0]} ${BASH_LINENO[0]} $LINENO"; caller 0; }
outer() { inner; }
END
echo '. ./lib.sh; outer; echo "[$FUNCNAME]" $0 $BASH_SOURCE' >main.sh; "$SH" main.sh
## output
inner outer main ./lib.sh 2 1
2 outer ./lib.sh
[] main.sh main.sh

#### special variables
echo a b >/dev/null; echo $_ ${BASH_VERSION%%.*} ${BASH_VERSINFO[1]} $OSTYPE $BASH_SUBSHELL $(echo $BASH_SUBSHELL); RANDOM=7; echo $RANDOM $RANDOM; SECONDS=100; echo $((SECONDS / 10)); [[ $BASHPID == $$ && $(echo $BASHPID) != $$ ]] && echo ids
## output
b 5 2 linux-gnu 0 1
19344 26956
10
ids

#### printing definitions
f() { local a=(1 2); if [[ $1 == x* ]]; then cat <<END
text $1
END
else for i in 1 2; do echo $i >&2; done; fi; case $1 in a | b) : ;; esac; }; declare -f f; type -t f; declare -F
v=$'a\nb' e=; declare -p v e; set | grep '^[ve]='
## output
f () 
{ 
    local a=(1 2);
    if [[ $1 == x* ]]; then
        cat <<END
text $1
END

    else
        for i in 1 2;
        do
            echo $i 1>&2;
        done;
    fi;
    case $1 in 
        a | b)
            :
        ;;
    esac
}
function
declare -f f
declare -- v=$'a\nb'
declare -- e=""
e=
v=$'a\nb'

#### arithmetic
x=3 e='x + 1'; echo $((e * 2)) $((2 ** 10 % 7)) $((16#ff + 0x10 + 010 + 2#11)) $((x > 2 ? x++ : --x)) $x $((-7 / 2)) $((1 << 62 << 1)) $((!x || ~0)) $((y = 2, y *= y)); let 'z = x - 4'; echo $?
((08)); echo $((1 / 0))
echo $((1 +))
## output
8 2 282 3 4 -3 -9223372036854775808 1 4
1
sh: line 2: ((: 08: value too great for base (error token is "08")
sh: line 2: 1 / 0: division by 0 (error token is "0")
sh: line 3: 1 +: syntax error: operand expected (error token is "+")
status 1

#### assignments before a special builtin are exported in POSIX mode
set -o posix; W=yes :; declare -p W; X=1 exec printenv X
## output
declare -x W="yes"
1
