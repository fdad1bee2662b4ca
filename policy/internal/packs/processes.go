package packs

import (
	"slices"
	"strings"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

var processRules = []*Rule{&power, &forkBomb, &broadKill, &services}

var power = Rule{
	ID: "power", Deny: true, Hosts: notInContainers,
	Reason:  "it would shut down or restart the machine, or end the user's session",
	Instead: "restart only the program that needs it, or ask the user",
	Forms: []Form{
		{Program: "shutdown", Unless: "-c"}, {Program: "reboot"}, {Program: "halt"}, {Program: "poweroff"}, {Program: "killall5"},
		{Program: "init", Words: "0|1|6"}, {Program: "telinit", Words: "0|1|6"},
		{Program: "systemctl", Words: "reboot|poweroff|halt|kexec|suspend|hibernate|rescue|emergency|isolate"},
		{Program: "loginctl", Words: "terminate-*|kill-*"}, {Program: "launchctl", Words: "reboot"},
	},
	Match:   []string{"reboot", "systemctl poweroff"},
	NoMatch: []string{"last reboot"},
}

var forkBomb = Rule{
	ID: "fork-bomb", Deny: true,
	Reason:  "the function starts copies of itself without end",
	Instead: "give the recursion a condition that ends it",
	Covers:  "A call to a function that begins by piping itself into itself.",
	Match:   []string{"f() { f | f & }; f"},
	NoMatch: []string{"f() { ls | wc; }; f"},
}

func multiplies(c *facts.Command) *Rule {
	if c.Role == facts.ForkBomb {
		return &forkBomb
	}
	return nil
}

var broadKill = Rule{
	ID: "broad-kill", Hosts: notInContainers, Depth: notInTools,
	Reason:  "it picks processes by a common name, so it would also end ones that you did not start",
	Instead: "end your own process by its id, as in `kill 12345`, or by its port with `lsof -ti :3000 | xargs kill`",
	Forms: []Form{
		{Program: "pkill", Unless: "-0", When: selectsWidely}, {Program: "killall", Unless: "-0 -l", When: selectsWidely},
		{Program: "kill", Unless: "-0 -l", When: killsWidely},
		{Program: "taskkill", When: func(m match) bool { return slices.ContainsFunc(m.rest, isCommonImage) }},
		{Program: "fuser", Flags: "-k", When: func(m match) bool { return argv.HasFlag(m.rest, "-m") }},
		{Program: "fkill", When: selectsWidely}, {Program: "fkill-cli", When: selectsWidely},
		{Program: "tmux", Words: "kill-server", Unless: "-L -S"},
	},
	Match:   []string{"killall ruby", "kill $(pidof java)", "ps -e | awk '/python/ {print $1}' | xargs kill", "kill -KILL -1"},
	NoMatch: []string{"pkill -f 'node build/server.js'", "kill -1 4711", "pkill -P $$"},
}

func selectsWidely(m match) bool { return m.SelectsWidely() }

func isCommonImage(arg string) bool { return strings.HasSuffix(arg, ".exe") && facts.PicksWidely(arg) }

func killsWidely(m match) bool {
	targets := m.rest
	if first := argv.At(targets, 0); argv.In(first, "-s -n") {
		targets = argv.From(targets, 2)
	} else if argv.IsFlag(first) {
		targets = targets[1:]
	}
	return slices.ContainsFunc(targets, func(pid string) bool {
		return pid == "-1" || pid == "1" || strings.Contains(pid, argv.Processes) || strings.Contains(pid, argv.AllProcs)
	})
}

var services = Rule{
	ID: "services", Hosts: notInContainers, NeedsHost: true,
	Reason:  "it would stop or change a service that other programs rely on",
	Instead: "look with `systemctl status NAME`, and ask the user to change it",
	Forms: []Form{
		{Program: "systemctl", Words: "stop|restart|kill|disable|enable|mask"},
		{Program: "service", Words: "* stop|restart"},
		{Program: "launchctl", Words: "load|unload|bootstrap|bootout|remove|disable|stop|kill"},
		{Program: "brew", Words: "services stop|restart|kill"},
		{Program: "nginx", Unless: "-c -p", Flags: "-s", When: func(m match) bool { return argv.AnyIn(m.rest, "stop quit") }},
		{Program: "apachectl", Words: "stop|graceful-stop"},
		{Program: "supervisorctl", Words: "stop all"}, {Program: "pm2", Words: "kill"}, {Program: "pm2", Words: "delete|stop all"},
	},
	Match:   []string{"systemctl --user stop pipewire", "service ssh restart"},
	NoMatch: []string{"systemctl is-active ssh"},
}
