package config

// criticalFiles is the default of files.critical: what decides how a project is
// built, what it depends on, and what runs it.
func criticalFiles() []string {
	return []string{
		"package.json", "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "pnpm-workspace.yaml", "bun.lock", "bun.lockb",
		"deno.json", "deno.lock", "go.mod", "go.sum", "go.work", "Cargo.toml", "Cargo.lock",
		"pyproject.toml", "setup.py", "setup.cfg", "requirements*.txt", "Pipfile", "Pipfile.lock", "poetry.lock", "uv.lock",
		"Gemfile", "Gemfile.lock", "composer.json", "composer.lock", "mix.exs", "mix.lock", "Package.swift", "pubspec.yaml", "*.csproj",
		"pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts", "flake.nix", "flake.lock",
		"Makefile", "makefile", "GNUmakefile", "CMakeLists.txt",
		"Dockerfile", "Dockerfile.*", "*.Dockerfile", "Containerfile", "docker-compose*.yml", "docker-compose*.yaml", "compose.yml", "compose.yaml",
		".github/workflows/", ".circleci/", ".buildkite/", ".gitlab-ci.yml", ".travis.yml", "azure-pipelines.yml", "bitbucket-pipelines.yml", "Jenkinsfile",
	}
}
