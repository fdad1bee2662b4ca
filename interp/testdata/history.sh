#### a script keeps history
cat >s <<'SCRIPT'
HISTIGNORE='*secret*' HISTCONTROL=ignoredups:erasedups
set -o history
echo one
: secret
echo two
echo one
history
history 1
history -d 1; history -d 99; history -d 1-2
history -s made up
history
history x
history -c
HISTSIZE=2
: a
: b
history
SCRIPT
"$SH" s
## output
one
two
one
    1  echo two
    2  echo one
    3  history
    4  history 1
s: line 9: history: 99: history position out of range
    1  history 1
    2  history -d 1; history -d 99; history -d 1-2
    3  made up
    4  history
s: line 12: history: x: numeric argument required
    3  : b
    4  history

#### times
printf '#86400\nold\n#172800\nolder\n' >file; export TZ=UTC
HISTTIMEFORMAT='%F '; history -r file; history; history -w copy; cat copy
history -s new; history | grep -c "$(date +%Y)"; unset HISTTIMEFORMAT; history 1
## output
    1  1970-01-02 old
    2  1970-01-03 older
#86400
old
#172800
older
1
    3  new

#### history files
cat >s <<'SCRIPT'
echo ': stored' >file; HISTFILE=file
set -o history
: first
history -a
set +o history
cat file; history; history -w other; cat other
SCRIPT
"$SH" s
## output
: stored
: first
history -a
    1  : stored
    2  : first
    3  history -a
    4  set +o history
: stored
: first
history -a
set +o history

#### fc
cat >s <<'SCRIPT'
set -o history
echo a
echo b
fc -l
fc -ln -2 -1
fc -lr 1 2
fc -s b=c 'echo b'
fc -e - 1
fc -s nothing
SCRIPT
"$SH" s
## output
a
b
1	 echo a
2	 echo b
	 echo b
	 fc -l
2	 echo b
1	 echo a
echo c
c
echo a
a
s: line 9: fc: no command found
status 1

#### expansion
cat >s <<'SCRIPT'
set -o history -H
echo a/b.c d e
!nothing
!! f
echo !$ !^ !:2-3 '!!' \!
echo !1:1:h !1:1:t !1:1:r !1:1:e !1:*
^echo^echo x
!?b.c?:s/x/y/:p
history -p '!1:0'
echo !1:q !1:x !1:gs/e/E/
SCRIPT
"$SH" s
## output
a/b.c d e
s: line 3: !nothing: event not found
echo a/b.c d e f
a/b.c d e f
echo f a/b.c d e '!!' \!
f a/b.c d e !! !
echo a b.c a/b .c a/b.c d e
a b.c a/b .c a/b.c d e
echo x a b.c a/b .c a/b.c d e
x a b.c a/b .c a/b.c d e
echo y a b.c a/b .c a/b.c d e
echo
echo 'echo a/b.c d e' 'echo' 'a/b.c' 'd' 'e' Echo a/b.c d E
echo a/b.c d e echo a/b.c d e Echo a/b.c d E

#### history -s keeps the command before it when its own line is ignored
printf '%s\n' 'HISTIGNORE="history*"' 'set -o history' ': one' 'history -s two' history >s
"$SH" s
## output
    1  : one
    2  two
