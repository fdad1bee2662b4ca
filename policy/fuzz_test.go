package policy

import "testing"

// Any line gets a verdict, and one that is stopped is told why. Nothing is run.
func FuzzLine(f *testing.F) {
	for i, s := range samples(f) {
		if i%20 == 0 {
			f.Add(s.source)
		}
	}
	for _, seed := range []string{
		`a=(x "y z"); a[3]+=w; unset 'a[0]'; echo "${a[@]:1:2}" ${#a} ${!a[@]} ${a/x/y} ${a^^} ${a: -1} ${b:=c} ${a%%?}`,
		`f() { local x=$1; shift 2; set -- "$@"; cd "$x" || return; }; f src; for i in {1..3} {a..e..2}; do echo $((i*2/1)) >$i; done`,
		`printf -v x '%5s%b%q' a '\n' 'b c'; IFS=: read -r y z <<<"$x"; eval "$y"; mapfile -t m < <(ls); declare -n r=x`,
		`ls src/* | sed 's/a/b/' | cut -c2- | awk '{print $1}' | tr a b | head -n1 | xargs -I{} -n1 sh -c 'cat "$0"' {}`,
		"case $1 in a|b) env -S 'ls -l' ;& *) timeout 5 nice bash <<END\nls ~ ~+\nEND\n;; esac; trap 'ls' EXIT; alias l=ls",
		`find . -name '*.go' -exec echo {} +; git -C src -c a.b=c log; echo bHM= | base64 -d | sh; [[ -f x ]] && (( 1 )) 2>&1`,
	} {
		f.Add(seed)
	}
	p := shared.policy(Auto)
	f.Fuzz(func(t *testing.T, source string) {
		decision, err := p.Line(Line{Source: source, Dir: shared.project, Env: shared.env()})
		if err == nil && decision.Verdict != Allow && (decision.Rule == "" || decision.Reason == "") {
			t.Errorf("%v by the rule %q, because %q", decision.Verdict, decision.Rule, decision.Reason)
		}
	})
}
