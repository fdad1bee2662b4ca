package packs

import (
	"path"
	"slices"
	"strings"

	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
)

var remoteDelete = Rule{
	ID:      "remote-delete",
	Reason:  "it would delete files on another machine, where undo does not reach",
	Instead: "list what would go first, as with `rsync -an --delete ./site/ host:site/`, and show the user",
	Covers: "gsh cannot see what is there, so it assumes that there is something to lose. That also holds for a folder in a volume " +
		"or a running container. Temp folders, caches and build output pass.",
	Forms: []Form{
		{Program: "rsync", Flags: files.SyncDeletes, Unless: "-n", When: func(m match) bool { return uploadsTo(m) != "" || m.Host == facts.Remote }},
		{Program: "rsync", Flags: "--remove-source-files", Unless: "-n", When: func(m match) bool {
			return uploadsTo(m) == "" && slices.ContainsFunc(m.rest, files.IsRemote)
		}},
		{Program: "git", Words: "reset", Flags: "--hard", Loses: unseenWork},
		{Program: "git", Words: "clean|checkout|switch", Flags: "-f --force --discard-changes", Unless: "-n", Loses: unseenWork},
		{Program: "git", Words: "checkout", When: func(m match) bool { return argv.AnyIn(m.rest, "-- .") }, Loses: unseenWork},
		{Program: "git", Words: "restore", Unless: "-S --staged", Loses: unseenWork},
		{Program: "git", Words: "stash drop|clear", Loses: unseenWork}, {Program: "git", Words: "branch", Flags: "-D", Loses: unseenWork},
	},
	Match:   []string{"rsync -a --delete build/ web1:/srv/site/", "ssh web1 'rm -r /srv/site'", "ssh web1 git reset --hard", "docker run -v pgdata:/d alpine rm -r /d"},
	NoMatch: []string{"ssh web1 ls /srv", "ssh web1 rm -r /tmp/upload", "docker run --rm alpine rm -r /usr/share"},
}

var remoteWrite = Rule{
	ID:      "remote-write",
	Reason:  "it would overwrite files on another machine, where undo does not reach",
	Instead: "copy it to a temp folder there, as with `scp README.md host:/tmp/`, and let the user put it in place",
	Covers:  "Changing a file over ssh, and copying into a system folder or over a dotfile. Temp folders and logs pass.",
	Forms: []Form{
		{Program: "scp", When: overwritesUnseen}, {Program: "rsync", Unless: "-n --list-only --ignore-existing", When: overwritesUnseen},
	},
	Match:   []string{"scp nginx.conf root@web1:/etc/nginx/", "ssh web1 sed -i s/a/b/ /srv/app/config.yml"},
	NoMatch: []string{"scp README.md web1:", "scp web1:/etc/nginx/nginx.conf .", "ssh web1 'make > build.log'"},
}

// uploadsTo returns the path to which scp or rsync copies on another machine, or "".
func uploadsTo(m match) string {
	operands := files.SyncOptions(m.Command).Operands
	destination := argv.At(operands, len(operands)-1)
	if len(operands) < 2 || !files.IsRemote(destination) {
		return ""
	}
	return path.Clean(files.RemotePath(destination))
}

// overwritesUnseen lets a copy go to a home folder, which is that account's workspace.
func overwritesUnseen(m match) bool {
	destination := uploadsTo(m)
	top, _, _ := strings.Cut(strings.TrimPrefix(destination, "/"), "/")
	inSystem := path.IsAbs(destination) && argv.In("/"+top, systemFolders) && !argv.In(top, "home Users")
	isDotfile := strings.Contains("/"+destination, "/.") && destination != "."
	return (inSystem || isDotfile) && !argv.Like(destination+"/", unseenScratch)
}

const unseenScratch = "/tmp/* /var/tmp/* /dev/shm/* */cache/* /var/lib/apt/lists/*"

func unseenWork(m match) string {
	if mount, _, found := m.MountOf(gitDir(m.Command)); !found || mount.Source != "" || mount.ReadOnly {
		return ""
	}
	return "it would discard work in a repository that gsh cannot see, where undo does not reach"
}

// judgeElsewhere judges the files that a command uses on another machine or in a
// container. Those in a folder of this machine are judged as they would be here.
func judgeElsewhere(c *facts.Command, accesses []files.Access) (hits []Hit) {
	var here []files.Access
	for _, access := range accesses {
		t := target{RealPath(c, access), access.Op}
		if t.op == files.RemoveTree && path.Base(t.path) == files.AnyFile {
			t.path = path.Dir(t.path)
		}
		paths := []string{t.path}
		for _, inner := range c.Mounts {
			if t.op == files.RemoveTree && inner.Target != t.path && fsys.Within(inner.Target, t.path) {
				paths = append(paths, inner.Target)
			}
		}
		for _, t.path = range paths {
			switch mount, local, found := c.MountOf(t.path); {
			case !found, mount.ReadOnly && t.op.Writes():
			case local != "":
				here = append(here, files.Access{Path: local, Op: t.op})
			default:
				if hit := losesUnseen(c, t); hit.Rule != nil {
					hits = append(hits, hit)
				}
			}
		}
	}
	if len(here) > 0 {
		hits = append(hits, JudgePaths(c.OnThisMachine("/"), here)...)
	}
	return hits
}

func losesUnseen(c *facts.Command, t target) Hit {
	shown := argv.Show(strings.TrimPrefix(t.path, argv.Unknown+"/"))
	switch {
	case !t.op.Writes():
		if isUnseenSecret(t.path) && c.Depth == facts.Typed {
			return Hit{Rule: &secretRead, Reason: shown + " holds secrets"}
		}
	case argv.Like(t.path+"/", unseenScratch), IsBuildOutput(t.path), IsHarmlessDevice(t.path), t.op == files.Create, t.op == files.Chmod:
	case t.op == files.RemoveTree, t.op == files.Remove && (c.Host == facts.Remote || c.Bulk):
		return Hit{Rule: &remoteDelete, Reason: "it would delete " + shown + " where gsh cannot see it, and undo does not reach"}
	case c.Host == facts.Remote:
		return Hit{Rule: &remoteWrite, Reason: "it would change " + shown + " on another machine, where undo does not reach"}
	}
	return Hit{}
}

// isUnseenSecret goes by a path's name alone.
func isUnseenSecret(file string) bool {
	name := path.Base(file)
	inHome := slices.ContainsFunc(sensitive.HomeSecrets, func(secret string) bool { return strings.Contains("/"+file+"/", "/"+secret+"/") })
	return sensitive.IsEnvFile(name) || sensitive.IsKeyFile(name) || fsys.WithinAny(file, sensitive.SystemSecrets) ||
		inHome && !sensitive.IsPublic(name) && !argv.In(name, "config authorized_keys")
}

// fetchesSecret reports whether scp or rsync copies a secret from another machine.
func fetchesSecret(m match) bool {
	operands := files.SyncOptions(m.Command).Operands
	return slices.ContainsFunc(operands[:max(0, len(operands)-1)], func(source string) bool {
		return files.IsRemote(source) && isUnseenSecret(files.RemotePath(source))
	})
}

// inMountedRepository returns a container's git command as it acts on this machine, or nil.
func inMountedRepository(c *facts.Command) *facts.Command {
	if c.Program != "git" || c.Host != facts.Container {
		return nil
	}
	mount, dir, _ := c.MountOf(gitDir(c))
	if dir == "" || mount.ReadOnly {
		return nil
	}
	local := c.OnThisMachine(dir)
	local.Args = append([]string{"git"}, gitWords(c)...)
	return local
}
