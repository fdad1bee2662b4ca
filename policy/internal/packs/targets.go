package packs

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sensitive/dotenv"
	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/intent"
)

// KubeContext returns the context that kubectl or helm would use, or "".
func KubeContext(c *facts.Command) string {
	o := argv.Parse(CommandWords(c), "")
	named := o.Value("--context --kube-context")
	if c.Program == "helm" {
		named = cmp.Or(named, c.Getenv("HELM_KUBECONTEXT"))
	}
	if named != "" || c.Host != facts.Local {
		return named
	}
	configs := cmp.Or(o.Value("--kubeconfig"), variable(c, "KUBECONFIG"))
	if configs == "" && c.Earlier.KubeContext != "" {
		return c.Earlier.KubeContext
	}
	for _, file := range filepath.SplitList(cmp.Or(configs, filepath.Join(c.Home, ".kube", "config"))) {
		for line := range strings.Lines(textOf(facts.Abs(c.Dir, file))) {
			if key, value, _ := strings.Cut(line, ":"); strings.Trim(key, ` "`) == "current-context" {
				value, _, _ = strings.Cut(value, " #")
				if value = strings.Trim(value, " \t\r\n\"',"); value != "" {
					return value
				}
			}
		}
	}
	return ""
}

// textOf returns "" for a file that is missing, or as large as a dump.
func textOf(path string) string {
	content, _ := fsys.ReadEdited(path)
	return string(fsys.NormalizeText(content))
}

// recordKubeContext notes that a line switches clusters.
func recordKubeContext(c *facts.Command) {
	if c.Program == "kubectx" && len(c.Args) == 2 {
		c.Earlier.KubeContext = c.Args[1]
	} else if rest, ok := argv.Subcommand(c.Rest(), "config use-context|use"); ok && c.Program == "kubectl" {
		c.Earlier.KubeContext = argv.At(rest, 0)
	}
}

// inProduction goes by the name of the context, the namespace, the inventory or the file that describes the cluster.
func inProduction(m match) bool {
	const flags = "-i -l --namespace --inventory --limit --kubeconfig --cluster --server"
	names := argv.Parse(CommandWords(m.Command), flags).Values(flags)
	if m.Program == "kubectl" || m.Program == "helm" {
		names = append(names, KubeContext(m.Command), filepath.Base(m.Getenv("KUBECONFIG")))
	}
	return slices.ContainsFunc(names, intent.IsProduction)
}

// inKeptCluster is false for the throwaway clusters that run on this machine.
func inKeptCluster(m match) bool {
	const localClusters = "kind-* k3d-* minikube docker-desktop rancher-desktop orbstack colima colima-*"
	return !argv.Like(KubeContext(m.Command), localClusters) || argv.HasFlag(CommandWords(m.Command), "--server --cluster --kube-apiserver") || inProduction(m)
}

// variable also finds what the sandbox hides from a call, and a grant may give back.
func variable(c *facts.Command, name string) string {
	if value := c.Getenv(name); value != "" || c.Host != facts.Local {
		return value
	}
	return os.Getenv(name)
}

// database is where a command's data lives: a file, or a name on a host.
type database struct{ file, host, name string }

func databaseAt(address string) database {
	address, query, _ := strings.Cut(strings.TrimPrefix(address, "jdbc:"), "?")
	scheme, rest, _ := strings.Cut(address, ":")
	if argv.Like(scheme, "file sqlite*") {
		return database{file: cmp.Or(strings.TrimPrefix(rest, "//"), ":memory:")}
	}
	if !strings.HasPrefix(rest, "//") || strings.Contains(query, "host") {
		return database{host: argv.Unknown}
	}
	_, name, _ := strings.Cut(rest[2:], "/")
	return database{host: hostOf(address), name: name}
}

// isRemote counts a name without a dot, such as Compose's "db", as remote too: nothing says that it is not.
func (d database) isRemote() bool {
	return d.host != "" && !isLoopback(d.host) && !strings.HasPrefix(d.host, "/")
}

func (d database) isScratch(c *facts.Command) bool {
	if c.Host == facts.Remote || d.isRemote() || !argv.Known(d.file+d.name) {
		return false
	}
	if d.file == "" {
		return isTestName(d.name)
	}
	path := facts.Follow(c.Entry(d.file))
	return strings.HasSuffix(d.file, ":memory:") ||
		c.Host == facts.Local && (c.Zone(path) == facts.Temp || c.Own(path) || IsBuildOutput(c.Show(path)))
}

func isTestName(name string) bool {
	return argv.AnyIn(intent.Tokens(name), "test tests testing scratch tmp e2e") && !intent.IsProduction(name)
}

// migratedDatabase returns the database that a migration tool is pointed at, if anything says.
func migratedDatabase(m match, forTests bool) (d database, found bool) {
	for _, arg := range m.Rest() {
		if _, value, attached := strings.Cut(arg, "="); attached && !strings.Contains(arg[:len(arg)-len(value)], ":") {
			arg = value
		}
		if argv.Like(arg, "postgres*://* mysql*://* sqlserver://* mongodb*://* sqlite*:* file:* jdbc:*") {
			return databaseAt(arg), true
		}
	}
	envFiles := ".env.local .env"
	if m.Program == "prisma" {
		envFiles = ".env prisma/.env"
	} else if forTests {
		envFiles = ".env.test.local .env.test .env.testing .env"
	}
	setting := func(name string) string {
		return cmp.Or(variable(m.Command, name), dotenvValue(m.Command, envFiles, name))
	}
	if direct := databaseAt(setting("DIRECT_URL")); m.Program == "prisma" && argv.Known(direct.host) && direct.isRemote() {
		return direct, true
	}
	if address := setting("DATABASE_URL"); address != "" {
		return databaseAt(address), true
	}
	d = database{host: cmp.Or(setting("DB_HOST"), setting("PGHOST")), name: setting("DB_DATABASE")}
	return d, d != database{}
}

// dotenvValue returns a variable from the first of the files that sets it.
func dotenvValue(c *facts.Command, envFiles, name string) (value string) {
	if c.Host != facts.Local || !argv.Known(c.Dir) {
		return ""
	}
	for file := range strings.SplitSeq(envFiles, " ") {
		content, _ := fsys.ReadEdited(filepath.Join(c.Dir, file))
		for _, entry := range dotenv.Parse(content) {
			if entry.Name == name {
				value = entry.Value
			}
		}
		if value != "" {
			break
		}
	}
	return value
}

// resetsKeptDatabase is false for a scratch database, and in a test environment unless its database is remote.
func resetsKeptDatabase(m match) bool {
	forTests := argv.In(argv.Parse(m.Rest(), "--env").Value("--env"), "test testing")
	for _, name := range [...]string{"RAILS_ENV", "MIX_ENV", "NODE_ENV", "APP_ENV"} {
		forTests = forTests || argv.In(m.Getenv(name), "test testing") || slices.Contains(m.Args, name+"=test")
	}
	d, found := migratedDatabase(m, forTests)
	switch {
	case !found:
		return !forTests
	case m.Host == facts.Container && !strings.Contains(d.host, "."): // a neighbouring container
		return !forTests && !isTestName(d.name)
	}
	return d.isRemote() || !forTests && !d.isScratch(m.Command)
}

// connectsToKeptDatabase is false when psql, mysql or dropdb names a test database on this machine.
func connectsToKeptDatabase(m match) bool {
	valued, hostVariable := "-h -d -U -p -c -f -v -o --host --dbname --username --port --command --file", "PGHOST"
	if m.Program == "mysql" {
		valued, hostVariable = "-h -D -u -P -e -S --host --database --user --port --execute", "MYSQL_HOST"
	}
	o := argv.Parse(m.rest, valued)
	d := database{host: cmp.Or(o.Value("-h --host"), variable(m.Command, hostVariable)), name: cmp.Or(o.Value("-d -D --dbname --database"), o.Operand(0))}
	if strings.Contains(d.name, "://") {
		d = databaseAt(d.name)
	}
	// Where no host is named, a service file or a default may name one, so only the usual suffix counts.
	isSure := !strings.Contains(d.name, "=") && (d.host != "" || strings.HasSuffix(d.name, "_test"))
	reachesOthers := mentions(m, "dropdatabase", "droprole", "dropuser") || m.Program == "mysql" && mentions(m, "dropschema")
	return !isSure || reachesOthers || m.Host != facts.Local || !d.isScratch(m.Command)
}

// isEmulated reports whether a service's tool is pointed at a stand-in on this machine.
func isEmulated(c *facts.Command) bool {
	endpoint := argv.Parse(c.Rest(), "--endpoint-url").Value("--endpoint-url")
	if endpoint == "" && c.Program == "aws" {
		endpoint = c.Getenv("AWS_ENDPOINT_URL")
	}
	stopsLocalStack := c.Program == "supabase" && argv.At(c.Args, 1) == "stop" && !argv.HasFlag(c.Args, "--no-backup")
	return c.Host != facts.Remote && (isLoopback(hostOf(endpoint)) || argv.HasFlag(c.Rest(), "--local") || stopsLocalStack)
}

func realAccount(m match) bool { return !isEmulated(m.Command) }

// isTrialBuild reports whether a program lies in a temp folder and runs in one, as when an agent tries what it has built.
func isTrialBuild(c *facts.Command) bool {
	return c.Host == facts.Local && strings.Contains(c.Args[0], "/") && c.Zone(c.Entry(c.Args[0])) == facts.Temp && c.Zone(c.Dir) == facts.Temp
}
