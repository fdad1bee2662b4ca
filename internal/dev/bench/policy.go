package main

import (
	"fmt"
	"path/filepath"
	"time"

	"gsh/internal/config"
	"gsh/policy"
)

// serviceLine is read for its verb, which costs more than a rule's own words.
const serviceLine = `aws --region eu-west-1 cognito-idp admin-delete-user --user-pool-id shop --username ann`

const typicalLine = `cd . && go test ./... 2>&1 | grep -v '^ok' | tail -n 20; git status --short`

func benchPolicy(b *bench) {
	rules := policy.New(config.Default().Policy, policy.Place{
		Workspace: b.project, Roots: []string{b.project}, GitDir: filepath.Join(b.project, ".git"), Home: b.home, Sandboxed: true,
	})
	for _, decision := range [...]struct{ name, line string }{{"one decision", typicalLine}, {"one on a service's tool", serviceLine}} {
		times := make([]time.Duration, 2000)
		for i := range times {
			start := time.Now()
			_, err := rules.Line(policy.Line{Source: decision.line, Dir: b.project, Env: b.env})
			times[i] = time.Since(start)
			must(err)
		}
		const limit = 100 * time.Microsecond
		took := median(times)
		b.report(decision.name+", against its limit", fmt.Sprint(took.Round(time.Microsecond)), fmt.Sprint(limit), float64(took)/float64(limit), 1)
	}
	b.compare("gsh check, against gsh --version", 1.5, 200, b.timer(b.gsh, "check", typicalLine), b.timer(b.gsh, "--version"))
}
