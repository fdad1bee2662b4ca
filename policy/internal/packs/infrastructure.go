package packs

import (
	"slices"

	"gsh/policy/internal/argv"
)

var infrastructureRules = []*Rule{&infrastructure}

var infrastructure = Rule{
	ID:      "infrastructure",
	Reason:  "it would change or destroy real infrastructure, or its recorded state",
	Instead: "show the user the plan, from `terraform plan`, `pulumi preview` or `cdk diff`",
	Forms: []Form{
		{Program: "terraform", Words: "apply|destroy|taint|force-unlock|apply-all|destroy-all"},
		{Program: "terraform", Words: "run-all|run|stack apply|destroy"},
		{Program: "terraform", Words: "state rm|push|mv|replace-provider"},
		{Program: "terraform", Words: "workspace delete"},
		{Program: "pulumi", Words: "up|update|destroy|down|dn|cancel", Unless: "--preview-only"},
		{Program: "pulumi", Words: "stack|state rm|delete"},
		{Program: "cdk", Words: "deploy|destroy"}, {Program: "cdktf", Words: "deploy|destroy|apply"},
		{Program: "sam", Words: "deploy|delete"}, {Program: "sst", Words: "deploy|remove"}, {Program: "serverless", Words: "deploy|remove"},
		{Program: "ansible-playbook", Unless: "-C --check --syntax-check --list-tasks --list-hosts", When: inProduction},
		{Program: "copilot", Words: "app|env|svc delete"}, {Program: "azd", Words: "up|down"},
		{Program: "az", Words: "deployment * create", Flags: "--mode", When: func(m match) bool { return argv.AnyIn(m.rest, "Complete --mode=Complete") }},
		{Program: "ansible", Unless: "-C --check", When: func(m match) bool {
			return slices.ContainsFunc(m.rest, func(arg string) bool { return argv.Like(arg, "*state=absent* *state=stopped*") })
		}},
	},
	Match:   []string{"terraform -chdir=live destroy", "terragrunt run-all apply", "pulumi -s live up", "tofu state rm a.b"},
	NoMatch: []string{"terraform plan -destroy", "terraform state list", "pulumi stack ls"},
}
