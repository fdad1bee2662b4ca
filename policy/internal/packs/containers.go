package packs

import (
	"cmp"
	"slices"

	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/intent"
	"gsh/policy/internal/wrap"
)

var containerRules = []*Rule{&containerData, &containerEscape}

var containerData = Rule{
	ID: "container-data", Depth: notInTools,
	Reason:  "it would delete volumes, or containers and images that other projects use",
	Instead: "stop without deleting data, with `docker compose down`, or remove your own container by name",
	Covers:  "Also stopping or removing any container on another machine.",
	Forms: []Form{
		{Program: "docker", Words: "volume rm|prune"},
		{Program: "docker", Words: "system prune|reset"},
		{Program: "docker", Words: "container|pod|network prune"}, {Program: "docker", Words: "service scale *=0"},
		{Program: "docker", Words: "image|builder|buildx prune", Flags: "-a --all"},
		{Program: "docker", Words: "compose down|rm", Flags: "-v --volumes"},
		{Program: "docker-compose", Words: "down|rm", Flags: "-v --volumes"},
		{Program: "docker", Words: "rm|rmi|kill|stop", When: onEveryContainer},
		{Program: "docker", Words: "pod rm|kill|stop", When: onEveryContainer},
		{Program: "docker", Words: "rm|rmi|kill|stop|restart", When: onOtherMachine},
		{Program: "docker", Words: "compose down|rm|kill|stop", When: onOtherMachine},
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

// onOtherMachine reports whether docker talks to a daemon elsewhere, or to one that is named for production.
func onOtherMachine(m match) bool {
	o := argv.ParseLeading(CommandWords(m.Command), "")
	address := cmp.Or(o.Value("--host"), variable(m.Command, "DOCKER_HOST"))
	return m.Host == facts.Remote || argv.Like(address, "ssh://* tcp://*") && !isLoopback(hostOf(address)) ||
		intent.IsProduction(cmp.Or(o.Value("--context"), variable(m.Command, "DOCKER_CONTEXT")))
}

func onEveryContainer(m match) bool {
	return argv.HasFlag(m.rest, "-a --all") || slices.Contains(m.rest, argv.AllProcs)
}

var containerEscape = Rule{
	ID: "container-escape", Depth: notInTools,
	Reason:  "the container would have the run of this machine, outside the sandbox",
	Instead: "mount only the project, as in `docker run --rm -v \"$PWD\":/src IMAGE`",
	Covers:  "`--privileged`, the host's process list, or a mount of `/`, a system folder, the home directory, secrets or Docker's socket. Also a writable mount of another of the user's folders.",
	Forms: []Form{
		{Program: "docker", Words: "run|create|exec", When: reachesHost},
		{Program: "docker", Words: "compose run|create|exec", When: reachesHost},
		{Program: "docker-compose", Words: "run|exec", When: reachesHost},
	},
	Match:   []string{"docker run --privileged alpine", "docker run -v ~/.ssh:/k:ro alpine", "docker run --mount type=bind,src=/etc,dst=/e alpine"},
	NoMatch: []string{"docker run -v data:/data alpine", "docker run --privileged=false alpine"},
}

func reachesHost(m match) bool {
	o := argv.Parse(m.rest, "-v -e -w -p --volume --mount --pid --cap-add --device")
	if argv.HasFlag(m.rest, "--privileged") || o.Value("--pid") == "host" || argv.AnyIn(o.Values("--cap-add"), "ALL SYS_ADMIN") ||
		slices.ContainsFunc(o.Values("--device"), func(device string) bool { return argv.Like(device, "/dev/sd* /dev/nvme* /dev/vd* /dev/mem*") }) {
		return true
	}
	return slices.ContainsFunc(wrap.Mounts(m.Command, o), func(mount facts.Mount) bool { return exposesHost(m.Command, mount) })
}

func exposesHost(c *facts.Command, mount facts.Mount) bool {
	path := mount.Source
	switch {
	case path == "":
		return false
	case argv.Like(path, "*/docker.sock */podman.sock */containerd.sock") || IsSecret(c, path):
		return true
	case c.Zone(facts.Real(path)) != facts.Outside:
		return false
	case argv.In(path, systemFolders) || fsys.Within(c.Home, path):
		return true
	}
	// The image's own command may do anything to a folder of the user's. Tools' caches are there to be shared.
	inHome, ok := fsys.Below(path, c.Home)
	return ok && !mount.ReadOnly && inHome[0] != '.' && !IsBuildOutput(inHome) && fsys.Exists(path)
}
