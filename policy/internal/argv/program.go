package argv

import "strings"

// Base returns a program's name without its folder or Windows extension, in
// lower case, since macOS and Windows find SUDO as sudo.
func Base(word string) string {
	name := strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:])
	for _, extension := range [...]string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}

// Program returns the name under which the rules know a program: one name for
// its versions, forks and other spellings.
func Program(word string) string {
	name := Base(word)
	switch stem := strings.TrimRight(name, "0123456789."); stem {
	case "python", "pypy":
		return "python"
	case "pip", "ruby", "perl", "php", "lua", "sqlite", "ksh":
		return stem
	}
	if family, _, dotted := strings.Cut(name, "."); dotted && In(family, "mkfs fsck") {
		return family
	}
	switch name {
	case "ugrep", "egrep", "fgrep", "ggrep", "zgrep":
		return "grep"
	case "bfs", "gfind":
		return "find"
	case "fdfind":
		return "fd"
	case "gawk", "mawk", "nawk":
		return "awk"
	case "gsed", "grm", "gcp", "gmv", "gcat", "gtar", "gmake", "gtimeout", "gxargs", "gdd":
		return name[1:]
	case "bsdtar":
		return "tar"
	case "batcat":
		return "bat"
	case "nodejs":
		return "node"
	case "py":
		return "python"
	case "tofu", "opentofu", "terragrunt":
		return "terraform"
	case "podman", "nerdctl", "finch":
		return "docker"
	case "podman-compose":
		return "docker-compose"
	case "oc", "kubecolor":
		return "kubectl"
	case "flyctl":
		return "fly"
	case "mariadb", "mycli":
		return "mysql"
	case "mariadb-admin":
		return "mysqladmin"
	case "pgcli":
		return "psql"
	case "valkey-cli", "keydb-cli":
		return "redis-cli"
	case "mongo":
		return "mongosh"
	case "sls":
		return "serverless"
	case "mvnw":
		return "mvn"
	case "gradlew":
		return "gradle"
	case "rake", "gitlab-rails":
		return "rails"
	case "manage.py", "django":
		return "django-admin"
	case "aws-cdk":
		return "cdk"
	case "netlify-cli", "ntl":
		return "netlify"
	case "firebase-tools":
		return "firebase"
	case "typeorm-ts-node-commonjs", "typeorm-ts-node-esm":
		return "typeorm"
	case "hub":
		return "git"
	case "neon":
		return "neonctl"
	case "sequelize-cli":
		return "sequelize"
	case "eas-cli":
		return "eas"
	case "awscli", "aws2":
		return "aws"
	case "git-filter-repo", "git_filter_repo":
		return "git-filter-repo"
	}
	return name
}

// IsShell reports whether a program reads the shell language.
func IsShell(program string) bool {
	return In(program, "sh bash dash zsh ksh mksh ash rbash gsh gsh-bash bash.gsh fish csh tcsh")
}

// IsInterpreter reports whether a program runs source code in another language.
func IsInterpreter(program string) bool {
	return In(program, "python node ruby perl php lua deno bun tsx ts-node pwsh powershell osascript rscript julia")
}
