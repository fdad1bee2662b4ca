package packs

import (
	"slices"
	"strings"

	"gsh/policy/internal/argv"
)

var publishRules = []*Rule{&publish, &deploy}

var publish = Rule{
	ID:      "publish",
	Reason:  "it would publish or withdraw a release, which others fetch at once and which cannot be taken back",
	Instead: "check the package with `npm pack` or `cargo publish --dry-run`, and let the user publish it",
	Forms: []Form{
		{Program: "npm", Words: "publish|unpublish|deprecate", When: toSharedRegistry}, {Program: "npm", Words: "dist-tag|owner add|rm"},
		{Program: "npm", Words: "token|access|team|org revoke|delete|destroy|rm"}, {Program: "npm", Words: "access set|grant"},
		{Program: "cargo", Words: "owner", Flags: "-r --remove"}, {Program: "gem", Words: "owner", Flags: "-r --remove"},
		{Program: "pnpm", Words: "publish|unpublish", When: toSharedRegistry},
		{Program: "yarn", Words: "publish"}, {Program: "yarn", Words: "npm publish"}, {Program: "yarn", Words: "workspace * publish"},
		{Program: "yarn", Words: "workspaces foreach ** publish"},
		{Program: "bun", Words: "publish"}, {Program: "deno", Words: "publish"}, {Program: "jsr", Words: "publish"},
		{Program: "lerna", Words: "publish"}, {Program: "changeset", Words: "publish"}, {Program: "nx", Words: "release"},
		{Program: "semantic-release", Unless: "-d --version --noop"}, {Program: "release-it", Unless: "-d --version"}, {Program: "np", Unless: "--preview"},
		{Program: "cargo", Words: "publish|yank", Unless: "-n"}, {Program: "cargo", Words: "release", Flags: "-x --execute"},
		{Program: "twine", Words: "upload"}, {Program: "python", Words: "setup.py ** upload"},
		{Program: "uv", Words: "publish"}, {Program: "poetry", Words: "publish"}, {Program: "pdm", Words: "publish"},
		{Program: "hatch", Words: "publish"}, {Program: "flit", Words: "publish"}, {Program: "rye", Words: "publish"},
		{Program: "maturin", Words: "publish|upload"}, {Program: "anaconda", Words: "upload"},
		{Program: "gem", Words: "push|yank"}, {Program: "rails", Words: "release"},
		{Program: "mvn", Words: "** deploy|deploy:*|release:perform"},
		{Program: "gradle", Words: "** publish|*:publish|publishAll*|publishPlugins|publish*Repository|publishToSonatype|publishToMavenCentral|uploadArchives", Unless: "-m"},
		{Program: "sbt", Words: "** publish|publishSigned"},
		{Program: "dotnet", Words: "nuget push|delete"}, {Program: "nuget", Words: "push|delete"},
		{Program: "mix", Words: "hex.publish|hex.retire"}, {Program: "dart", Words: "pub publish", Unless: "-n"},
		{Program: "flutter", Words: "pub publish", Unless: "-n"}, {Program: "pod", Words: "trunk push|delete"},
		{Program: "cabal", Words: "upload"}, {Program: "conan", Words: "upload"}, {Program: "luarocks", Words: "upload"},
		{Program: "cargo", Words: "workspaces|ws publish"}, {Program: "lein", Words: "deploy"}, {Program: "stack", Words: "upload"},
		{Program: "buf", Words: "push"}, {Program: "ansible-galaxy", Words: "collection publish"}, {Program: "hf", Words: "upload"},
		{Program: "crane", Words: "push|delete", When: toSharedRegistry}, {Program: "oras", Words: "push", When: toSharedRegistry},
		{Program: "skopeo", Words: "copy * docker://*"},
		{Program: "goreleaser", Unless: "-v -h --version --snapshot --skip=publish", When: func(m match) bool { return len(argv.Parse(m.rest, "").Operands) == 0 }},
		{Program: "vsce", Words: "publish|unpublish"}, {Program: "ovsx", Words: "publish"},
		{Program: "goreleaser", Words: "release|publish", Unless: "--snapshot --skip-publish --skip=publish"},
		{Program: "helm", Words: "push"}, {Program: "docker", Words: "push", When: toSharedRegistry},
		{Program: "docker", Words: "compose|manifest push", When: toSharedRegistry},
		{Program: "docker", Words: "build|buildx", Flags: "--push", When: toSharedRegistry},
		{Program: "gh", Words: "release create", Unless: "-d --draft"},
	},
	Match:   []string{"yarn npm publish", "cargo +stable publish", "poetry publish --build", "./gradlew clean publish", "docker push me/shop:1"},
	NoMatch: []string{"npm run publish-docs", "dotnet publish", "./gradlew publishToMavenLocal", "npm publish --registry http://localhost:4873"},
}

func toSharedRegistry(m match) bool {
	return !slices.ContainsFunc(m.Rest(), func(arg string) bool { return isLoopback(hostOf(strings.TrimPrefix(arg, "--registry="))) })
}

var deploy = Rule{
	ID:      "deploy",
	Reason:  "it would change what a live service runs",
	Instead: "build and test it here, as with `npm run build`, and let the user deploy it",
	Forms: []Form{
		{Program: "vercel", Flags: "--prod --production --target=production", When: func(m match) bool { return !argv.AnyIn(m.rest, "build ls list pull") }},
		{Program: "vercel", Words: "promote|rollback"},
		{Program: "netlify", Words: "deploy", Flags: "-p --prod"},
		{Program: "fly", Words: "deploy", Unless: "--build-only"}, {Program: "railway", Words: "up"}, {Program: "firebase", Words: "deploy"},
		{Program: "wrangler", Words: "deploy|publish|rollback"}, {Program: "wrangler", Words: "pages deploy|publish"},
		{Program: "gcloud", Words: "app|run|functions|beta|alpha ** deploy"}, {Program: "convex", Words: "deploy"}, {Program: "surge", Words: "* *"}, {Program: "eb", Words: "deploy|terminate"}, {Program: "amplify", Words: "push|publish"},
		{Program: "aws", Words: "cloudformation deploy|execute-change-set"}, {Program: "aws", Words: "lambda update-function-code"},
		{Program: "az", Words: "webapp|functionapp deploy|up"}, {Program: "supabase", Words: "functions deploy"},
		{Program: "supabase", Words: "db push", Unless: "--local"}, {Program: "argocd", Words: "app sync"},
		{Program: "heroku", Words: "rollback|container:release|releases:rollback"}, {Program: "git", Words: "push heroku|dokku"},
		{Program: "kamal", Words: "deploy|redeploy|remove|rollback"}, {Program: "cap", Words: "* deploy|deploy:rollback"},
		{Program: "eas", Words: "submit|update"}, {Program: "fastlane", Words: "** deliver|release|supply|pilot"},
		{Program: "gh-pages"}, {Program: "mkdocs", Words: "gh-deploy"},
	},
	Match:   []string{"vercel deploy --prod", "npx wrangler@4 deploy", "flyctl deploy"},
	NoMatch: []string{"vercel build --prod", "netlify deploy", "wrangler dev"},
}
