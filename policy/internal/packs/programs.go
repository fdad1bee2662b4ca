package packs

import "gsh/policy/internal/argv"

// clients exist only to talk to a service. They cannot work without a grant, so
// their verbs count even while the network is closed.
const clients = "aws gcloud gsutil bq az azcopy oci ibmcloud aliyun doctl hcloud linode-cli scw vultr-cli civo exo openstack databricks " +
	"heroku fly railway render vercel netlify firebase amplify wrangler supabase pscale neonctl turso atlas convex eb " +
	"s3cmd s5cmd mc b2 rclone restic borg gh glab stripe vault doppler op bw infisical eksctl kops argocd flux velero nomad consul etcdctl " +
	"rabbitmqctl rabbitmqadmin kafka-topics kafka-topics.sh influx aws-nuke cloud-nuke"

// localTools work on this machine's files and processes, where the sandbox and undo
// hold them, or run a project's own tasks, whose commands are judged as they start.
const localTools = "rm rmdir unlink cp mv ln mkdir touch install chmod chown chgrp shred truncate gzip gunzip bzip2 xz zstd tar zip unzip 7z ar patch " +
	"xargs parallel ssh-keygen ssh-add openssl gpg dig host nslookup ping tldr info whatis type open code vi vim nvim nano emacs journalctl " +
	"npx bunx pnpx corepack go gofmt rustup rustc gcc cc g++ clang ld strip objcopy make cmake ctest ninja meson bazel just task " +
	"mise asdf nvm fnm volta pyenv rbenv sdk " +
	"turbo nx vite vitest jest mocha tsc next nuxt webpack esbuild eslint prettier biome playwright cypress storybook ng vue-cli-service expo " +
	"husky lefthook pre-commit prek shadcn tailwindcss pytest unittest tox nox ruff black isort mypy coverage rspec rubocop phpunit golangci-lint " +
	"pipx pipenv conda mamba micromamba pixi virtualenv venv jupyter bundle bundler composer adb xcodebuild xcrun direnv ccache screen zellij tmux " +
	"jj hg rimraf del-cli trash fd sd sg ast-grep ffmpeg magick convert pandoc hugo kustomize gsh claude codex gemini opencode aider"

// described programs have rules that say all there is to say. In "npm remove" and "git rm" the verb is no service's.
const described = "git docker docker-compose helm terraform rsync scp ssh curl wget http https xh kill pkill killall pm2 " +
	databaseShells + " prisma rails django-admin artisan mix alembic " +
	"npm pnpm yarn pip uv poetry pdm hatch rye cargo gem mvn gradle sbt lein dotnet dart flutter pod cabal stack conan luarocks lerna " +
	"apt apt-get dpkg dnf yum brew"

const databaseShells = "psql mysql sqlite duckdb redis-cli mongosh"

// isLocal reports whether a program's words are never a request to a service.
func isLocal(program string) bool {
	return argv.In(program, readers) || argv.In(program, localTools) || argv.In(program, described)
}

// isUnknown reports whether no rule or list says anything about a program.
func isUnknown(program string) bool {
	return !isLocal(program) && !argv.IsShell(program) && !argv.IsInterpreter(program) && !Names(program)
}
