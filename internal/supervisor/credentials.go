//go:build unix

package supervisor

import (
	"errors"
	"slices"

	"gsh/audit"
	"gsh/internal/network/credential"
	"gsh/internal/network/hostpattern"
	"gsh/internal/network/proxy"
	"gsh/internal/profile"
	"gsh/internal/sensitive"
	"gsh/policy"
)

// credentials returns those that the guarded process was launched with.
func (g *guard) credentials() (sources []credential.Source, problems []string) {
	return profile.Credentials(g.profileInput())
}

// profileInput describes the guarded process, once it is launched.
func (g *guard) profileInput() profile.Input {
	in := g.here.ProfileInput()
	in.Grant = g.decider.Load().Grant
	return in
}

func (g *guard) credentialNamed(name string) (source credential.Source, found bool) {
	sources, _ := g.credentials()
	if at := slices.IndexFunc(sources, func(s credential.Source) bool { return s.Name == name }); at >= 0 {
		return sources[at], true
	}
	return source, false
}

// warnOfCredentials names the configured ones that cannot be used.
func (g *guard) warnOfCredentials() {
	if len(g.here.Config.Credentials) == 0 {
		return
	}
	_, problems := g.credentials()
	for _, problem := range problems {
		g.warnOnce(policy.Warning{Key: problem, Text: problem})
	}
}

// credentialValues returns those at hand, which a server may send back.
func (g *guard) credentialValues() (values []sensitive.Value) {
	for _, configured := range g.here.Config.Credentials {
		if text := g.here.Env.Get(configured.Env); text != "" {
			values = append(values, sensitive.Value{Name: configured.Env, Text: text})
		}
	}
	return values
}

func (l networkListener) Value(name, host string) string {
	source, found := l.credentialNamed(name)
	target, err := hostpattern.ParseTarget(host, 443)
	var value string
	if !found || err != nil {
		err = errors.New("it is no longer configured")
	} else if value, err = source.Value(target); err == nil {
		err = credential.CheckValue(value)
	}
	if err == nil {
		return value
	}
	if !source.Optional {
		l.explainWithheld(proxy.Withholding{Name: name, Host: host, Reason: err.Error()}, "tell the user, who can mend this; do not look for the value yourself")
	}
	return ""
}

func (l networkListener) Withheld(w proxy.Withholding) {
	source, _ := l.credentialNamed(w.Name)
	l.explainWithheld(w, source.Instead)
}

func (l networkListener) explainWithheld(w proxy.Withholding, instead string) {
	c := l.call.Load()
	if !c.tell("withheld\x00"+w.Name+w.Reason) || c.refusals.Add(1) > maxRefusals {
		return
	}
	record := l.record(c, audit.Blocked)
	record.Host, record.Reason = w.Host, "credential "+w.Name+": "+w.Reason
	l.note(record)
	l.sayBlocked(policy.Finding{Text: "the credential " + w.Name + ", for " + w.Host, Reason: w.Reason, Instead: instead}, "")
}
