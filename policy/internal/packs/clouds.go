package packs

import (
	"slices"
	"strings"

	"gsh/policy/internal/argv"
)

var cloudRules = []*Rule{&cloudDelete}

// deleting matches a verb of removal at any depth of subcommands.
const deleting = "** delete|destroy|remove|rm|purge|terminate"

var cloudDelete = Rule{
	ID:      "cloud-delete",
	Reason:  "it would delete data or resources in an online account, where undo does not reach",
	Instead: "list or describe what would go, as with `aws s3 ls BUCKET`, and let the user delete it",
	Forms: []Form{
		{Program: "aws", Words: "* delete*|terminate-*|purge-*|deregister-*|batch-delete-*|schedule-key-deletion|close-account|stop-*instance*|stop-db-*|detach-*-policy|disable-key|release-address", When: realAccount},
		{Program: "aws", Words: "s3 rm|rb", When: realAccount},
		{Program: "aws", Words: "s3 sync", Flags: "--delete", When: realAccount},
		{Program: "gcloud", Words: "** delete|destroy|rm"}, {Program: "gcloud", Words: "storage rsync", Flags: "--delete-unmatched-destination-objects"},
		{Program: "gsutil", Words: "rm|rb"}, {Program: "gsutil", Words: "rsync", Flags: "-d", Unless: "-n"}, {Program: "bq", Words: "rm"},
		{Program: "az", Words: "** delete|delete-batch|purge"}, {Program: "azcopy", Words: "rm|remove"},
		{Program: "az", Words: "storage remove"}, {Program: "az", Words: "vm deallocate|stop"}, {Program: "gcloud", Words: "compute instances stop|reset"},
		{Program: "aws-nuke"}, {Program: "cloud-nuke"}, {Program: "aws", Words: "s3 mv s3://*", Flags: "--recursive", When: realAccount},
		{Program: "render", Words: deleting}, {Program: "civo", Words: deleting}, {Program: "exo", Words: deleting}, {Program: "b2", Words: deleting},
		{Program: "aliyun", Words: "* Delete*"}, {Program: "heroku", Words: "ps:scale|scale *=0"}, {Program: "fly", Words: "scale count 0"},
		{Program: "http", Words: "DELETE", When: func(m match) bool {
			return !isLoopback(hostOf(argv.At(m.rest, 0))) && !strings.HasPrefix(argv.At(m.rest, 0), ":")
		}},
		{Program: "doctl", Words: "** delete|rm|del"}, {Program: "hcloud", Words: deleting}, {Program: "linode-cli", Words: "** delete|rm|*-delete"},
		{Program: "scw", Words: deleting}, {Program: "oci", Words: "** delete|terminate|bulk-delete"}, {Program: "vultr-cli", Words: deleting},
		{Program: "openstack", Words: "** delete"}, {Program: "ibmcloud", Words: "** delete|*-delete"}, {Program: "databricks", Words: deleting},
		{Program: "s3cmd", Words: "del|rm|rb"}, {Program: "s5cmd", Words: "rm|rb"}, {Program: "mc", Words: "rm|rb"},
		{Program: "rclone", Words: "delete|deletefile|purge|sync|cleanup", Unless: "-n"},
		{Program: "restic", Words: "forget|prune"}, {Program: "borg", Words: "delete|prune"},
		{Program: "heroku", Words: "destroy|*:destroy|*:reset|*:delete|pg:backups:restore"},
		{Program: "fly", Words: "** destroy|delete"}, {Program: "railway", Words: "down|delete"}, {Program: "railway", Words: "* delete"},
		{Program: "vercel", Words: "** remove|rm"}, {Program: "netlify", Words: "*:delete"},
		{Program: "firebase", Words: "*:delete|*:remove|hosting:disable"}, {Program: "amplify", Words: "delete"},
		{Program: "wrangler", Words: "** delete|kv:*-delete", Unless: "--local"},
		{Program: "supabase", Words: "** delete"}, {Program: "pscale", Words: "** delete"}, {Program: "neonctl", Words: "** delete"},
		{Program: "turso", Words: "** destroy"}, {Program: "atlas", Words: "** delete"}, {Program: "stripe", Words: "** delete"},
		{Program: "vault", Words: "delete"}, {Program: "vault", Words: "kv ** delete|destroy"}, {Program: "vault", Words: "secrets disable"},
		{Program: "doppler", Words: "secrets|projects|configs delete"},
		{Program: "gh", Words: "repo delete|archive"},
		{Program: "gh", Words: "repo edit", When: func(m match) bool { return argv.Parse(m.rest, "").Has("--visibility") }},
		{Program: "gh", Words: "repo sync", Flags: "--force"},
		{Program: "gh", Words: "release|issue|gist|secret|variable|project|codespace|ssh-key|gpg-key|run delete|delete-asset|remove"},
		{Program: "gh", Words: "api", When: deletesByAPI},
		{Program: "glab", Words: "repo|project|release|issue|variable delete"}, {Program: "glab", Words: "api", When: deletesByAPI},
		{Program: "curl", When: func(m match) bool { return deletesByAPI(m) && len(RemoteHosts(m.Command)) > 0 }},
	},
	Match: []string{
		"aws --region x cloudformation delete-stack --stack-name live", "az group delete -n live", "fly apps destroy shop",
		"gh repo delete me/shop", "curl -X DELETE https://api.example.com/v1/volumes/7",
	},
	NoMatch: []string{"aws ec2 describe-instances", "gcloud compute instances describe delete", "gh pr merge 7 --delete-branch", "curl -X DELETE localhost:8000/items/7"},
}

// realAccount is false for an emulator on this machine.
func realAccount(m match) bool {
	endpoint := argv.Parse(m.Rest(), "--endpoint-url").Value("--endpoint-url")
	return endpoint == "" || !isLoopback(hostOf(endpoint))
}

func deletesByAPI(m match) bool {
	o := argv.Parse(m.rest, "-X -H -f -F -d -o -u --method --request")
	minor := slices.ContainsFunc(o.Operands, func(path string) bool {
		return argv.Like(path, "*/comments/* */labels/* */reactions/* */requested_reviewers")
	})
	return strings.EqualFold(o.Value("-X --method --request"), "DELETE") && !minor
}
