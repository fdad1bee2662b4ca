package packs

import (
	"cmp"
	"slices"
	"strings"

	"gsh/internal/network/hostpattern"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
	"gsh/policy/internal/wrap"
)

// sshDestinations returns the machines that ssh, scp, sftp or rsync would log in
// to, as the command spells them: host or host:port.
func sshDestinations(c *facts.Command) (hosts []string) {
	add := func(address, port string) {
		if strings.Contains(address, "://") {
			port = portOf(address)
		}
		if host := hostOf(address); host != "" && argv.Known(host) && argv.Known(port) {
			hosts = append(hosts, strings.TrimSuffix(host+":"+port, ":"))
		}
	}
	switch c.Program {
	case "ssh":
		if o := argv.ParseLeading(c.Rest(), wrap.SSHFlags); len(o.Operands) > 0 && !o.Has("-G -V -Q") {
			// Options may follow the host, and with a jump only the first hop is reached from here.
			after := argv.ParseLeading(o.Operands[1:], wrap.SSHFlags)
			if jump, _, _ := strings.Cut(cmp.Or(o.Value("-J"), after.Value("-J")), ","); jump != "" {
				add("ssh://"+jump, "")
			} else {
				add(o.Operand(0), cmp.Or(o.Value("-p"), after.Value("-p")))
			}
		}
	case "sftp":
		o := argv.Parse(c.Rest(), "-B -b -c -D -F -i -J -l -o -P -R -S -s -X")
		add(o.Operand(0), o.Value("-P"))
	case "scp", "rsync":
		o := files.SyncOptions(c)
		port := o.Value("-P")
		if c.Program == "rsync" {
			port = argv.Parse(strings.Fields(o.Value("-e --rsh")), wrap.SSHFlags).Value("-p")
		}
		for _, operand := range o.Operands {
			if before, _, remote := strings.Cut(operand, ":"); remote && !strings.Contains(before, "/") && !isRsyncDaemon(operand) {
				add(operand, port)
			}
		}
	}
	return hosts
}

func isRsyncDaemon(operand string) bool {
	return strings.HasPrefix(operand, "rsync://") || strings.Contains(operand, "::") && !strings.Contains(operand, "[")
}

func logsInOverSSH(m match) bool { return len(sshDestinations(m.Command)) > 0 }

// sshStartsOtherProgram recognises the options that name a program to run on this machine, or a file that may.
func sshStartsOtherProgram(c *facts.Command) bool {
	args := c.Rest()
	if c.Program == "rsync" {
		args = strings.Fields(cmp.Or(files.SyncOptions(c).Value("-e --rsh"), c.Getenv("RSYNC_RSH"), "ssh"))
		if argv.At(args, 0) != "ssh" || c.Getenv("RSYNC_CONNECT_PROG") != "" {
			return true
		}
	}
	o := argv.Parse(args, wrap.SSHFlags)
	if c.Program == "ssh" { // what follows the host and its options is the other machine's
		o = argv.ParseLeading(args, wrap.SSHFlags)
		args = args[:len(args)-len(argv.ParseLeading(argv.From(o.Operands, 1), wrap.SSHFlags).Operands)]
		o = argv.Parse(args, wrap.SSHFlags)
	}
	namesProgram := func(option string) bool {
		return argv.Like(strings.ToLower(strings.Trim(option, ` "`)), "proxycommand* localcommand* knownhostscommand* *provider* xauthlocation* include* match*")
	}
	return o.Has("-F -I") || argv.In(c.Program, "scp sftp") && o.Has("-S -D") || slices.ContainsFunc(o.Values("-o"), namesProgram)
}

// databaseClient says how a client is told its server.
type databaseClient struct{ programs, host, port, defaultPort, schemes string }

var databaseClients = [...]databaseClient{
	{"psql pg_dump pg_dumpall pg_restore pg_isready pgbench pgcli createdb dropdb", "-h --host", "-p --port", "5432", "postgres://* postgresql://*"},
	{"mysql mariadb mysqldump mariadb-dump mysqladmin mycli", "-h --host", "-P --port", "3306", "mysql://*"},
	{"redis-cli valkey-cli", "-h", "-p", "6379", "redis://* rediss://* valkey://*"},
	{"mongo mongosh mongodump mongorestore", "-h --host", "--port", "27017", "mongodb://*"},
}

// databaseHosts returns the servers that a database's client names, as host:port.
func databaseHosts(c *facts.Command) (hosts []string) {
	at := slices.IndexFunc(databaseClients[:], func(client databaseClient) bool { return argv.In(c.Program, client.programs) })
	if at < 0 {
		return nil
	}
	client := databaseClients[at]
	add := func(address, port string) {
		// A path is the folder of a socket.
		if host := hostOf(address); host != "" && argv.Known(host) && argv.Known(port) && !isLoopback(host) {
			hosts = append(hosts, host+":"+cmp.Or(portOf(address), port, client.defaultPort))
		}
	}
	o := argv.Parse(c.Rest(), client.host+" "+client.port)
	add(o.Value(client.host), o.Value(client.port))
	for _, arg := range c.Rest() {
		if _, value, isOption := strings.Cut(arg, "="); isOption && argv.IsFlag(arg) {
			arg = value
		}
		if argv.Like(arg, client.schemes) {
			add(arg, "")
		}
	}
	return hosts
}

// portOf returns the port in a URL or in host:port, or "".
func portOf(address string) string {
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	address, _, _ = strings.Cut(address, "/")
	port := address[strings.LastIndexAny(address, ":@]")+1:]
	if !strings.HasSuffix(address, ":"+port) || strings.Trim(port, "0123456789") != "" {
		return ""
	}
	return port
}

// otherHosts returns the machines that ssh, its relatives and databases' clients would reach.
func otherHosts(c *facts.Command) []string {
	hosts := databaseHosts(c)
	for _, destination := range sshDestinations(c) {
		if c.SSHHost != nil {
			destination = c.SSHHost(destination)
		} else if portOf(destination) == "" {
			destination += ":22"
		}
		hosts = append(hosts, destination)
	}
	return slices.DeleteFunc(hosts, func(host string) bool {
		_, err := hostpattern.ParseTarget(host, 0)
		return err != nil
	})
}
