package facts

import (
	"strings"

	"gsh/policy/internal/argv"
)

// commonProcesses are names that many unrelated processes share.
const commonProcesses = "node nodejs npm npx yarn pnpm bun deno python java ruby perl php php-fpm go dotnet cargo " +
	"bash sh zsh fish dash gsh ssh sshd ssh-agent gpg-agent tmux screen git make sudo login init systemd launchd cron " +
	"code cursor electron vim nvim emacs idea claude codex gemini opencode terminal iterm finder dock xorg gnome-shell " +
	"chrome chromium firefox safari slack docker dockerd containerd postgres postgresql mysql mysqld mariadb mongod mongo " +
	"redis redis-server nginx apache httpd server dev test app main"

// PicksWidely reports whether a process pattern is likely to match processes
// that the agent did not start.
func PicksWidely(pattern string) bool {
	if !argv.Known(pattern) {
		return false
	}
	for choice := range strings.SplitSeq(strings.ToLower(pattern), "|") {
		choice = strings.Map(func(r rune) rune {
			if strings.ContainsRune(`[]()^$\`, r) {
				return -1
			}
			return r
		}, choice)
		choice = strings.TrimPrefix(strings.Trim(choice, ".*+ "), "google ")
		if strings.HasPrefix(choice, "/") && !strings.Contains(choice, " ") {
			choice = argv.Base(choice)
		}
		if len(choice) < 3 || argv.In(strings.TrimRight(strings.TrimSuffix(choice, ".exe"), "0123456789."), commonProcesses) {
			return true
		}
	}
	return false
}

// SelectsWidely reports whether a pgrep, pkill, pidof or killall picks
// processes that the agent did not start.
func (c *Command) SelectsWidely() bool {
	// A signal's name must not be read as a group of flags.
	var args []string
	for _, arg := range c.Rest() {
		if len(arg) < 3 || arg[0] != '-' || arg[1] == '-' || strings.ToUpper(arg) != arg {
			args = append(args, arg)
		}
	}
	o := argv.Parse(args, "-u -U -P -g -G -s -t -F -d --signal --parent --pgroup --session --pidfile --uid --euid --user")
	if o.Has("-P --parent -g --pgroup -F --pidfile --session -V --version --help") {
		return false
	}
	for _, pattern := range o.Operands {
		if PicksWidely(pattern) {
			return true
		}
	}
	return len(o.Operands) == 0 && o.Has("-u -U -G -t --uid --euid --user") || o.Has("-v --inverse") && c.Program != "killall"
}
