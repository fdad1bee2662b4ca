package doctor

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gsh/internal/approval/explain"
	"gsh/internal/decide"
	"gsh/internal/git"
	"gsh/internal/network/hostpattern"
	"gsh/internal/sensitive/dotenv"
	"gsh/internal/site"
	"gsh/internal/sys/fsys"
	"gsh/policy"
)

// project looks for what work here will ask for, and offers the lines that grant it now.
type project struct {
	*report
	here    *site.Site
	decider *decide.Decider
	repo    git.Repo
}

func (r *report) project(here *site.Site) {
	if !here.Config.Sandbox.Enabled || here.Workspace.TooWide {
		return
	}
	p, before := project{r, here, here.Decider(), git.At(here.Workspace.Root)}, len(*r)
	p.network()
	p.signing()
	p.hooks()
	p.secrets()
	p.services()
	if len(*r) == before {
		r.add(Fine, "project", "nothing here is known to need a yes", "")
	}
}

// offer leaves out what could not be allowed, such as what is locked.
func (p project) offer(subject, text string, kind decide.Kind, values ...string) {
	values = slices.DeleteFunc(values, func(value string) bool {
		_, err := p.decider.Thing(kind, value, p.here.Dir)
		return err != nil
	})
	if len(values) > 0 {
		p.add(Tip, subject, text, explain.AllowLine(kind, values...))
	}
}

func (p project) offerTool(subject, text, tool string) {
	wanted, known := p.decider.Rules.ForTool(tool)
	granted := func(rule policy.Rule) bool {
		if len(wanted.Always.Command) == 0 { // it goes to every command
			return p.here.Config.Common().Includes(wanted.Needs)
		}
		return rule.Action == policy.Allow && rule.Grant.Widens() && slices.Contains(rule.Command, wanted.Always.Command[0])
	}
	if known && !slices.ContainsFunc(p.here.Config.Policy.Rules, granted) {
		p.offer(subject, text, decide.Tool, tool)
	}
}

// found returns the first of the names that the project has, or "".
func (p project) found(names ...string) string {
	for _, name := range names {
		if fsys.Exists(filepath.Join(p.here.Workspace.Root, name)) {
			return name
		}
	}
	return ""
}

func (p project) read(name string) []byte {
	content, _ := fsys.Read(filepath.Join(p.here.Workspace.Root, name), fsys.SmallFile) // what cannot be read suggests nothing
	return content
}

func (p project) network() {
	manifest := p.found("package.json", "pyproject.toml", "requirements.txt", "go.mod", "Cargo.toml", "Gemfile", "pom.xml")
	remote := p.repo.GitDir != "" && slices.ContainsFunc(p.repo.RemoteURLs(), func(url string) bool {
		return strings.Contains(url, ":") && !strings.HasPrefix(url, "file:")
	})
	if manifest == "" && !remote {
		return
	}
	if slices.ContainsFunc(p.decider.Rules.FirstUse(), func(f policy.Finding) bool { return len(f.Always.Command) == 0 }) {
		p.offer("network", "your package registries and git remotes are closed to commands", decide.Tool, "registries")
	}
	if remote {
		p.offerTool("network", "git cannot use your keys and logins to fetch and push", "git")
	}
}

func (p project) signing() {
	if p.repo.GitDir == "" {
		return
	}
	isOn := func(key string) bool {
		return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(p.repo.Setting(key)))
	}
	if isOn("commit.gpgsign") || isOn("tag.gpgsign") {
		p.offerTool("signing", "git signs here, with a key that commands cannot use", "signing")
	}
}

func (p project) hooks() {
	if p.repo.GitDir == "" {
		return
	}
	dir := git.ConfiguredPath(cmp.Or(p.repo.Setting("core.hooksPath"), filepath.Join(p.repo.CommonDir, "hooks")), p.here.User.Home, p.repo.Root)
	names, _ := fsys.List(dir, -1)
	installed := slices.ContainsFunc(names, func(name string) bool { return !strings.HasSuffix(name, ".sample") })
	for _, manager := range [...]struct{ file, install string }{
		{p.found(".husky"), "npx husky"},
		{p.found("lefthook.yml", "lefthook.yaml", ".lefthook.yml"), "lefthook install"},
		{p.found(".pre-commit-config.yaml"), "pre-commit install"},
	} {
		if manager.file != "" && !installed {
			p.add(Tip, "hooks", "the hooks of "+manager.file+" are not installed, and an agent has to ask to install them", manager.install)
		}
	}
	if strings.Contains(string(p.read(".gitattributes")), "filter=lfs") && !slices.Contains(names, "pre-push") {
		p.add(Tip, "hooks", "Git LFS lacks the hook that uploads its files, and an agent has to ask to install it", "git lfs install --local")
	}
}

// secrets names no value, since an agent can run the doctor.
func (p project) secrets() {
	for _, standIn := range p.decider.Profile().StandIns {
		name, err := filepath.Rel(p.here.Dir, standIn.Path)
		if err != nil || !fsys.Within(standIn.Path, p.here.Workspace.Root) {
			continue
		}
		content, _ := fsys.Read(standIn.Path, fsys.SmallFile)
		if hidden := slices.DeleteFunc(dotenv.Parse(content), func(e dotenv.Entry) bool { return !e.IsSecret() }); len(hidden) > 0 {
			p.offer("secrets", fmt.Sprintf("%d of the values in %s read as blank; the line below shows them to every command", len(hidden), name), decide.Read, name)
		}
	}
}

func (p project) services() {
	if !p.here.Config.Sandbox.NetworkIsolation {
		return
	}
	open, _ := hostpattern.ParseList(p.here.CurrentHosts()) // the configuration has checked them
	var offered []string
	offer := func(file string, ports []string) {
		ports = slices.DeleteFunc(ports, func(port string) bool {
			target, err := hostpattern.ParseTarget("localhost:"+port, 0)
			return err != nil || open.Allows(target) || slices.Contains(offered, port)
		})
		slices.Sort(ports)
		ports = slices.Compact(ports)
		offered = append(offered, ports...)
		p.offer("services", file+" names servers on this machine that commands cannot reach", decide.Port, ports...)
	}
	for _, name := range [...]string{".env", ".env.local", ".env.development", ".env.example"} {
		offer(name, portsOfSettings(dotenv.Parse(p.read(name))))
	}
	if name := p.found("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"); name != "" {
		offer(name, publishedPorts(string(p.read(name))))
		p.offerTool("services", "docker is closed to commands, since it gives full control of this machine", "docker")
	}
}

// portsOfSettings finds the servers on the loopback. A web address is left out, since that is mostly the project's own.
func portsOfSettings(entries []dotenv.Entry) (ports []string) {
	usual := map[string]string{"postgres": "5432", "postgresql": "5432", "mysql": "3306", "redis": "6379", "mongodb": "27017", "amqp": "5672"}
	address := regexp.MustCompile(`^([a-z]+)[a-z0-9+]*://(?:[^/]*@)?(?:localhost|127\.0\.0\.1)(?::(\d+))?(?:[/?]|$)`)
	values := map[string]string{}
	for _, entry := range entries {
		values[entry.Name] = entry.Value
	}
	for _, entry := range entries {
		prefix, namesHost := strings.CutSuffix(entry.Name, "HOST")
		if match := address.FindStringSubmatch(entry.Value); match != nil && !strings.HasPrefix(match[1], "http") {
			ports = append(ports, cmp.Or(match[2], usual[match[1]]))
		} else if namesHost && prefix != "" && (entry.Value == "localhost" || entry.Value == "127.0.0.1") {
			ports = append(ports, values[prefix+"PORT"])
		}
	}
	return ports
}

// publishedPorts reads the host's side of a Compose file's short port mappings.
func publishedPorts(compose string) (ports []string) {
	for _, match := range regexp.MustCompile(`(?m)(?:^\s*-|[\[,])\s*["']?(?:[\d.]+\.\d+:)?(\d+):\d+(?:/tcp)?["']?\s*(?:$|#|[,\]])`).FindAllStringSubmatch(compose, -1) {
		ports = append(ports, match[1])
	}
	return ports
}
