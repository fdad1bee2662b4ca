package packs

import (
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

var containerRules = []*Rule{&containerData, &containerEscape}

var containerData = Rule{
	ID: "container-data", Depth: notInTools,
	Reason:  "it would delete volumes, or containers and images that other projects use",
	Instead: "stop without deleting data, with `docker compose down`, or remove your own container by name",
	Forms: []Form{
		{Program: "docker", Words: "volume rm|remove|prune"},
		{Program: "docker", Words: "system prune|reset"},
		{Program: "docker", Words: "container|pod prune"},
		{Program: "docker", Words: "image|builder|buildx prune", Flags: "-a --all"},
		{Program: "docker", Words: "compose down|rm", Flags: "-v --volumes"},
		{Program: "docker-compose", Words: "down|rm", Flags: "-v --volumes"},
		{Program: "docker", Words: "rm|rmi|kill|stop", When: onEveryContainer},
		{Program: "docker", Words: "container|image|pod rm|kill|stop", When: onEveryContainer},
		{Program: "docker", Words: "stack|service|secret|node|machine rm|remove"},
		{Program: "docker", Words: "swarm leave"},
		{Program: "docker", Words: "machine reset"}, {Program: "buildah", Words: "rm|rmi", Flags: "-a --all"}, {Program: "crictl", Words: "rm|rmi", Flags: "-a --all --prune"},
		{Program: "colima", Words: "delete"}, {Program: "limactl", Words: "delete"}, {Program: "vagrant", Words: "destroy"},
		{Program: "multipass", Words: "delete|purge"}, {Program: "virsh", Words: "destroy|undefine|vol-delete"},
		{Program: "lxc", Words: "delete"}, {Program: "incus", Words: "delete"},
	},
	Match:   []string{"docker volume rm pgdata", "docker compose -p shop down --volumes", "docker rm -f $(docker ps -aq)"},
	NoMatch: []string{"docker rm -f web", "docker volume ls", "docker rm $(docker ps -aq --filter name=web)"},
}

func onEveryContainer(m match) bool {
	return argv.HasFlag(m.rest, "-a --all") || slices.Contains(m.rest, argv.AllProcs)
}

var containerEscape = Rule{
	ID: "container-escape", Depth: notInTools,
	Reason:  "the container would have the run of this machine, outside the sandbox",
	Instead: "mount only the project, as in `docker run --rm -v \"$PWD\":/src IMAGE`",
	Covers:  "`--privileged`, the host's process list, or a mount of `/`, a system folder, the home directory, secrets or Docker's socket.",
	Forms: []Form{
		{Program: "docker", Words: "run|create|exec", When: reachesHost},
		{Program: "docker", Words: "container|compose run|create|exec", When: reachesHost},
		{Program: "docker-compose", Words: "run|exec", When: reachesHost},
	},
	Match:   []string{"docker run --privileged alpine", "docker run -v ~/.ssh:/k:ro alpine", "docker run --mount type=bind,src=/etc,dst=/e alpine"},
	NoMatch: []string{"docker run -v data:/data alpine"},
}

func reachesHost(m match) bool {
	o := argv.Parse(m.rest, "-v -e -w -p --volume --mount --pid --cap-add --device")
	if o.Has("--privileged") || o.Value("--pid") == "host" || argv.AnyIn(o.Values("--cap-add"), "ALL SYS_ADMIN") ||
		slices.ContainsFunc(o.Values("--device"), func(device string) bool { return argv.Like(device, "/dev/sd* /dev/nvme* /dev/vd* /dev/mem*") }) {
		return true
	}
	var sources []string
	for _, volume := range o.Values("-v --volume") {
		if source, _, bound := strings.Cut(volume, ":"); bound {
			sources = append(sources, source)
		}
	}
	for field := range strings.SplitSeq(strings.Join(o.Values("--mount"), ","), ",") {
		if name, source, _ := strings.Cut(field, "="); name == "source" || name == "src" {
			sources = append(sources, source)
		}
	}
	return slices.ContainsFunc(sources, func(source string) bool {
		if !strings.HasPrefix(source, "/") && !strings.HasPrefix(source, ".") {
			return false
		}
		path := facts.Abs(m.Dir, source)
		return m.Zone(path) == facts.Outside && (argv.In(path, systemFolders) || fsys.Within(m.Home, path)) ||
			argv.Like(path, "*/docker.sock */podman.sock */containerd.sock") || IsSecret(m.Command, path)
	})
}
