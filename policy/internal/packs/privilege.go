package packs

import (
	"strings"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

var privilegeRules = []*Rule{&privilege, &accounts}

var privilege = Rule{
	ID: "privilege", Deny: true, Hosts: notInContainers,
	Reason:  "it runs as root or as another user",
	Instead: "install it inside the project, or ask the user to run it",
	Forms: []Form{
		{Program: "sudo", Loses: asRoot}, {Program: "sudoedit", Loses: asRoot}, {Program: "su", Loses: asRoot},
		{Program: "doas", Loses: asRoot}, {Program: "pkexec", Loses: asRoot}, {Program: "run0", Loses: asRoot},
		{Program: "gsudo", Loses: asRoot}, {Program: "runuser"}, {Program: "runas"}, {Program: "psexec"}, {Program: "psexec64"},
		{Program: "machinectl", Words: "shell|login"}, {Program: "osascript", When: func(m match) bool { return strings.Contains(m.Code, "with administrator privileges") }},
		{Program: "nsenter", Flags: "-t --target"},
	},
	Match:   []string{"sudo make install", "echo x | /usr/bin/sudo tee /tmp/x", "su - postgres", "nice doas id"},
	NoMatch: []string{"type sudo", "sudo --version", "docker exec web sudo id"},
}

func asRoot(m match) string {
	if len(m.rest) == 1 && argv.In(m.rest[0], "-V --version --help") {
		return ""
	}
	return m.Program + " runs it as root"
}

var accounts = Rule{
	ID: "system-settings", Hosts: notInContainers, NeedsHost: true,
	Reason:  "it would change this machine's accounts, privileges, mounts, network or kernel",
	Instead: "tell the user what needs changing, and why",
	Covers:  "Also any program that is given a disk and a verb of change.",
	Forms: []Form{
		{Program: "useradd"}, {Program: "userdel"}, {Program: "usermod"}, {Program: "adduser"}, {Program: "deluser"},
		{Program: "groupadd"}, {Program: "groupdel"}, {Program: "gpasswd"}, {Program: "passwd", Unless: "-S"}, {Program: "chpasswd"},
		{Program: "chsh", Unless: "-l"}, {Program: "visudo", Unless: "-c"}, {Program: "setcap"}, {Program: "setenforce"},
		{Program: "chmod", When: func(m match) bool {
			mode := argv.Parse(m.rest, "").Operand(0)
			return m.Depth == facts.Typed && !m.IsScratchpad() && (argv.In(mode, "+s u+s a+s ug+s") || argv.Glob("[46][0-7][0-7][0-7]", mode))
		}},
		{Program: "iptables", Flags: "-A -D -I -F -X -P --flush"}, {Program: "ip6tables", Flags: "-A -D -I -F -X -P --flush"},
		{Program: "nft", Words: "flush|delete|add"}, {Program: "ufw", Words: "disable|enable|reset|allow|deny|delete"},
		{Program: "sysctl", Flags: "-w --write"}, {Program: "modprobe", Unless: "-n"}, {Program: "insmod"}, {Program: "rmmod"},
		{Program: "mount", When: func(m match) bool { return m.Depth == facts.Typed && onDevice(m) }}, {Program: "swapoff"},
		{Program: "umount", When: func(m match) bool { return m.Depth == facts.Typed }}, {Program: "chroot", When: func(m match) bool { return m.Depth == facts.Typed }},
		{Program: "ip", Words: "link set * down"}, {Program: "ip", Words: "* flush|del|delete"}, {Program: "ifconfig", Words: "* down"},
		{Program: "hostnamectl", Words: "set-*"}, {Program: "timedatectl", Words: "set-*"}, {Program: "date", When: func(m match) bool { return argv.AnyIn(m.rest, "-s --set") }},
		{Program: "csrutil", Words: "disable"}, {Program: "spctl", Flags: "--master-disable"},
	},
	Match:   []string{"usermod -aG docker me", "iptables -F", "cryptsetup resize data /dev/sdc1", "chmod u+s build/app"},
	NoMatch: []string{"iptables -L", "cryptsetup luksDump /dev/sdc1", "chmod 755 build/app"},
}
