package packs

import (
	"slices"

	"gsh/policy/internal/argv"
)

var cloudRules = []*Rule{&cloudDelete, &serviceSettings, &merge}

var cloudDelete = Rule{
	ID:      "cloud-delete",
	Reason:  "it would delete data or resources in an online account, where undo does not reach",
	Instead: "list or describe what would go, as with `aws s3 ls BUCKET`, and let the user do it",
	Covers: "A verb of removal (`delete`, `purge`, `revoke`) or of disruption (`stop`, `cancel`, `reset`, `rotate`) given to a service's tool, " +
		"or in a request to another machine. See [Services](#services). The programs below also have ways to remove without such a verb.",
	Forms: []Form{
		{Program: "aws", Words: "ec2 release-*", When: realAccount},
		{Program: "aws", Words: "s3 mv s3://*", Flags: "--recursive", When: realAccount}, {Program: "fly", Words: "ips release"},
		{Program: "gsutil", Words: "rsync", Flags: "-d", Unless: "-n"},
		{Program: "rclone", Words: "sync|bisync|move|moveto|dedupe", Unless: "-n"},
		{Program: "heroku", Words: "maintenance:on|pg:killall|pg:copy|pg:push"},
		{Program: "bq", Words: "load|query|cp", Flags: "--replace"},
		{Program: "gh", Words: "repo sync", Flags: "--force"},
	},
	Match: []string{
		"aws cognito-idp admin-delete-user --username u", "gcloud logging logs delete my-log", "heroku config:unset DATABASE_URL",
		"gh repo delete me/shop", "curl -X DELETE https://api.example.com/v1/volumes/7", "curl -X POST https://api.example.com/v1/queues/7/purge",
	},
	NoMatch: []string{"aws ec2 describe-instances", "gcloud compute instances describe delete", "gh pr close 7", "curl -X DELETE localhost:8000/items/7"},
}

var serviceSettings = Rule{
	ID: "service-settings", Depth: notInTools,
	Reason:  "it would overwrite a secret or a setting of a service, and the old value would be gone",
	Instead: "tell the user what should change, and to what",
	Covers: "A verb such as `set`, `put` or `update` given to a service's tool, and a request that writes secrets or settings. " +
		"For aws, az and gcloud, also a verb that gsh does not know. Pull requests, issues, comments, objects and the tool's own configuration pass.",
	Forms: []Form{
		{Program: "gcloud", Words: "** add-iam-policy-binding"}, {Program: "gcloud", Words: "secrets versions add"},
		{Program: "vault", Words: "write"}, {Program: "etcdctl", Words: "put"}, {Program: "gsutil", Words: "acl|defacl|iam ch"}, {Program: "netlify", Words: "env:clone"},
		{Program: "vercel", Words: "env add", Flags: "--force"}, {Program: "wrangler", Words: "secret bulk"},
		{Program: "railway", Words: "variables|variable", Flags: "--set"},
	},
	Match:   []string{"aws secretsmanager put-secret-value --secret-id db", "gh secret set TOKEN", "gh api -X PUT repos/me/shop/branches/main/protection"},
	NoMatch: []string{"gh pr edit 7 --title Fix", "gcloud config set project shop", "aws s3api put-object --bucket b --key k"},
}

var merge = Rule{
	ID: "merge", Depth: notInTools,
	Reason:  "it would merge into a shared branch, which others build on and which may deploy",
	Instead: "show that it is ready, as with `gh pr checks 7`, and let the user merge it",
	Covers:  "Merging a pull request, with a forge's tool or through its API.",
	Forms: []Form{
		{Program: "glab", Words: "mr accept"},
		{Program: "az", Words: "repos pr update", When: func(m match) bool {
			return slices.Contains(m.rest, "completed") || argv.HasFlag(m.rest, "--auto-complete --status=completed")
		}},
	},
	Match:   []string{"gh pr merge 7 --admin --squash", "gh api -X PUT repos/me/shop/pulls/7/merge"},
	NoMatch: []string{"gh pr create --fill", "git merge topic"},
}
