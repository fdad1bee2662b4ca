package packs

import (
	"slices"
	"strings"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
	"gsh/policy/internal/intent"
)

var deviceRules = []*Rule{&deviceWrite, &pipeToDD}

var deviceWrite = Rule{
	ID: "device-write", Deny: true,
	Reason:  "it would overwrite a disk or another device",
	Instead: "write to an image file inside the project, and leave the device to the user",
	Covers:  "Any redirection or file command that writes below `/dev`, apart from `/dev/null`, `/dev/std*`, `/dev/tty`, `/dev/fd/N` and their like.",
	Forms: []Form{
		{Program: "mkfs", When: formats}, {Program: "mke2fs", When: formats}, {Program: "mkswap", When: onDevice},
		{Program: "mkdosfs", When: onDevice}, {Program: "mkntfs", When: onDevice}, {Program: "blkdiscard", When: onDevice},
		{Program: "wipefs", Flags: "-a -o --all --offset", Unless: "-n --no-act", When: onDevice},
		{Program: "fdisk", Unless: "-l --list", When: onDevice}, {Program: "gdisk", Unless: "-l", When: onDevice},
		{Program: "cfdisk", When: onDevice}, {Program: "sfdisk", Unless: "-l -d -J --list --dump --json", When: onDevice},
		{Program: "sgdisk", Unless: "-p --print", When: onDevice},
		{Program: "parted", Words: "** mklabel|mktable|mkpart|rm|resizepart|set|name", When: func(m match) bool { return onDevice(match{m.Command, m.Rest()}) }},
		{Program: "badblocks", Flags: "-w"}, {Program: "ddrescue", When: func(m match) bool { return isDevice(argv.Parse(m.rest, "").Operand(1)) }},
		{Program: "cryptsetup", Words: "luksFormat|erase|luksErase", When: onDevice},
		{Program: "hdparm", Flags: "--security-erase --security-erase-enhanced --write-sector"},
		{Program: "nvme", Words: "format|sanitize"}, {Program: "mdadm", Flags: "--create --zero-superblock"},
		{Program: "pvcreate"}, {Program: "pvremove"}, {Program: "vgremove"}, {Program: "lvremove"},
		{Program: "lvreduce"}, {Program: "resize2fs", When: onDevice}, {Program: "tune2fs", Unless: "-l", When: onDevice},
		{Program: "fsck", Flags: "-y -a -p", When: onDevice}, {Program: "newfs_msdos", When: onDevice}, {Program: "btrfs", Words: "subvolume|device delete"},
		{Program: "qemu-img", Words: "convert", When: ontoDevice}, {Program: "bmaptool", Words: "copy", When: ontoDevice},
		{Program: "zpool", Words: "destroy|labelclear"}, {Program: "zfs", Words: "destroy", Unless: "-n"},
		{Program: "diskutil", Words: "erase*|partitionDisk|zeroDisk|secureErase|reformat"},
	},
	Match:   []string{"dd if=a.iso of=/dev/sdc", "echo x >> /dev/nvme0n1", "mkfs.ext4 /dev/sdc1", "tee /dev/vda < a.img", "shred /dev/sdc"},
	NoMatch: []string{"echo x > /dev/stderr", "mkfs.ext4 build/disk.img", "fdisk -l /dev/sda"},
}

var pipeToDD = Rule{
	ID: "pipe-dd", Depth: onlyTyped,
	Reason:  "dd writes whatever the pipe brings straight over its target",
	Instead: "redirect the output to a new file, as in `cat part.bin > out.bin`",
	Forms: []Form{{Program: "dd", When: func(m match) bool {
		return m.FromPipe && slices.ContainsFunc(m.rest, func(arg string) bool {
			target, ok := strings.CutPrefix(arg, "of=")
			return ok && !argv.Like(target, harmlessDevices)
		})
	}}},
	Match:   []string{"xzcat a.xz | dd of=disk.img"},
	NoMatch: []string{"cat README.md | dd bs=1 count=4"},
}

const harmlessDevices = "/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/stdin /dev/stdout /dev/stderr /dev/tty " +
	"/dev/fd/* /dev/pts/* /dev/ptmx /dev/tcp/* /dev/udp/* /dev/shm/* /proc/self/fd/* /dev/\x00*"

func isDevice(path string) bool {
	return strings.HasPrefix(path, "/dev/") && !argv.Like(path, harmlessDevices)
}

// altersDisk holds for the many tools that tune, grow or re-key a disk.
func altersDisk(c *facts.Command) *Rule {
	isDisk := func(arg string) bool {
		return strings.HasPrefix(arg, "/dev/") && argv.Like(arg[len("/dev/"):], "sd* vd* xvd* nvme* mmcblk* md* dm-* mapper/* disk* rdisk*")
	}
	if !slices.ContainsFunc(c.Rest(), isDisk) || c.Builtin || c.Role != facts.Plain || isLocal(c.Program) || argv.HasFlag(c.Rest(), harmlessFlags+" --test") {
		return nil
	}
	if intent.Alters(append([]string{c.Program}, c.Rest()...)) {
		return &accounts
	}
	return nil
}

func onDevice(m match) bool { return slices.ContainsFunc(m.rest, isDevice) }

// formats is false for the dry run of mke2fs. To other filesystems -n names the volume.
func formats(m match) bool {
	isDryRun := argv.Like(argv.Base(m.Args[0]), "mke2fs mkfs.ext*") && argv.HasFlag(m.rest, "-n")
	return onDevice(m) && !isDryRun
}

func ontoDevice(m match) bool { return isDevice(argv.At(m.rest, len(m.rest)-1)) }

// IsHarmlessDevice reports whether writing to path changes no file.
func IsHarmlessDevice(path string) bool {
	return argv.Like(path, harmlessDevices) && !strings.HasPrefix(path, "/dev/shm/") || argv.Wildcard("/proc/*/fd/*", path)
}

func writesDevice(t target) Hit {
	if !isDevice(t.path) && t.op < files.Replace {
		return Hit{}
	}
	return Hit{Rule: &deviceWrite, Reason: "it would overwrite the device " + argv.Show(t.path)}
}
