package policy_test

import (
	"fmt"

	"gsh/policy"
)

func Example() {
	rules := policy.New(policy.Settings{Mode: policy.Auto}, policy.Place{Workspace: "/src/app", Roots: []string{"/src/app"}, Home: "/home/me"})
	decision, err := rules.Line(policy.Line{Source: "make && sudo make install", Dir: "/src/app"})
	if err != nil {
		fmt.Println("syntax error:", err)
	}
	if decision.Verdict != policy.Allow {
		fmt.Print(decision.Steering(policy.Steer{}))
	}
	// Output:
	// gsh: denied: sudo make install
	//   why:     sudo runs it as root (rule privilege)
	//   instead: install it inside the project, or ask the user to run it
	//   Nothing ran. Do not look for another route to the same effect.
}

func ExampleRule() {
	settings := policy.Settings{Rules: []policy.Rule{{ID: "use-pnpm", Command: []string{"npm install"}, Action: policy.Deny, Instead: "pnpm add"}}}
	rules := policy.New(settings, policy.Place{Workspace: "/src/app", Roots: []string{"/src/app"}, Home: "/home/me"})
	for _, source := range []string{`timeout 60 sh -c 'npm --silent install left-pad'`, `echo npm install`} {
		decision, _ := rules.Line(policy.Line{Source: source, Dir: "/src/app"})
		fmt.Printf("%s %q\n", decision.Verdict, decision.Rule)
	}
	// Output:
	// deny "use-pnpm"
	// allow ""
}
