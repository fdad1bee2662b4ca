package packs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
)

var filesystemRules = []*Rule{&removeSystem, &removeWorkspace, &removeWork, &removeTemp, &lockOut, &writeOutside, &systemPackages, &remoteDelete, &remoteWrite}

var removeSystem = Rule{
	ID: "remove-system", Deny: true,
	Reason:  "it would destroy the system or the home directory",
	Instead: "name the exact folder inside the project, as in `rm -rf ./build`; check that no variable in the path is empty",
	Covers:  "Removing, moving or recursively changing the mode of `/`, a system folder or the home directory, or of everything in one.",
	Match:   []string{"rm -rf /", "rm -Rf ~", `rm -rf "$UNSET"/*`, "chmod -R 777 /", "ssh db1 rm -rf /"},
	NoMatch: []string{"rm -rf ./build", `rm -rf "${UNSET:?}"/*`},
}

var removeWorkspace = Rule{
	ID: "remove-workspace", Deny: true, Hosts: onlyLocal,
	Reason:  "it would destroy the project or its history",
	Instead: "remove only what you mean to, by name, as in `rm -rf ./build`",
	Covers:  "Removing or moving the workspace, everything in it, or its `.git`.",
	Match:   []string{"rm -r ./.git/", `rm -rf "$PWD"`, "ls | xargs rm -rf", "mv .git /tmp/old", "find . -type f -delete"},
	NoMatch: []string{"rm .git/index.lock", "rm -rf build/*"},
}

var removeWork = Rule{
	ID: "remove-work", Depth: notInTools, Hosts: onlyLocal,
	Reason:  "it would delete work that is in no commit",
	Instead: "save it first with `git stash push --include-untracked`, or remove only the files that you mean",
	Covers: "Removing a folder, or the results of a search, with uncommitted or untracked files. Committed files, ignored files, " +
		"build output, lock files and what the session made itself all pass.",
	Match:   []string{"rm -r src", "find src -name '*.go' -delete"},
	NoMatch: []string{"rm -r docs", "rm -rf node_modules", "rm src/new.go", "mkdir out && rm -r out"},
}

var removeTemp = Rule{
	ID: "remove-temp", Hosts: onlyLocal,
	Reason:  "other programs keep files in the temp folder too",
	Instead: "remove only your own folder in it",
	Covers:  "Removing a shared temp folder, or everything in it.",
	Match:   []string{"rm -rf $TMPDIR"},
	NoMatch: []string{"rm -rf $TMPDIR/mine"},
}

var lockOut = Rule{
	ID: "lock-out", Depth: notInTools, Hosts: onlyLocal,
	Reason:  "it would give every file in the project one mode, which makes them unusable or opens them to everyone",
	Instead: "change only the files that need it, as in `chmod +x build/app`",
	Covers:  "A numeric mode other than 7x5, 7x0 or 700, given recursively to the whole workspace.",
	Forms: []Form{{Program: "chmod", Flags: "-R --recursive", When: func(m match) bool {
		o := argv.Parse(m.rest, "")
		mode := o.Operand(0)[max(0, len(o.Operand(0))-3):]
		return argv.Glob("[0-7][0-7][0-7]", mode) && !argv.Glob("7?[05]", mode) && !m.IsScratchpad() &&
			slices.ContainsFunc(o.Operands[1:], func(path string) bool { return m.Entry(path) == m.Workspace })
	}}},
	Match:   []string{"chmod -R 000 .", "chmod -R 777 ."},
	NoMatch: []string{"chmod -R 755 .", "chmod -R 644 docs"},
}

var writeOutside = Rule{
	ID: "write-outside", ByZone: true, Hosts: onlyLocal, Depth: notInTools,
	Reason:  "it would change a file outside the workspace",
	Instead: "keep the file inside the project or in a temp folder",
	Covers:  "A redirection or a file command (cp, mv, rm, tee, sed -i, tar, curl -o and others) that lands outside the workspace, the temp folders and `allowed_mounts`.",
	Match:   []string{"date > /etc/motd", "cp README.md /opt/", "tar -xf a.tar -C /usr/local", "mkdir ~/notes"},
	NoMatch: []string{"cp /etc/hostname .", "date > $TMPDIR/now"},
}

var systemPackages = Rule{
	ID: "system-packages", Hosts: notInContainers, Depth: notInTools, NeedsHost: true,
	Reason:  "it would change software outside the project",
	Instead: "install it inside the project, as with `npm install --save-dev TOOL` or `python3 -m venv .venv`, or ask the user to install it",
	Forms: []Form{
		{Program: "apt", Words: packageChanges, Unless: "-s --simulate"},
		{Program: "apt-get", Words: packageChanges, Unless: "-s --simulate"},
		{Program: "dnf", Words: packageChanges}, {Program: "yum", Words: packageChanges}, {Program: "zypper", Words: packageChanges},
		{Program: "snap", Words: packageChanges}, {Program: "flatpak", Words: packageChanges}, {Program: "brew", Words: packageChanges},
		{Program: "port", Words: packageChanges}, {Program: "choco", Words: packageChanges}, {Program: "winget", Words: packageChanges},
		{Program: "apk", Words: "add|del|upgrade"},
		{Program: "dpkg", Flags: "-i -r -P --install --remove --purge"},
		{Program: "pacman", Flags: "-S -R -U", Unless: "-s -i -l"},
		{Program: "npm", Words: "install|i|add|uninstall|remove|rm|update|up", Flags: "-g --global --location=global"},
		{Program: "pnpm", Words: "install|i|add|uninstall|remove|rm|update|up", Flags: "-g --global"},
		{Program: "bun", Words: "install|i|add|remove|rm", Flags: "-g --global"},
		{Program: "yarn", Words: "global add|remove|upgrade"},
		{Program: "uv", Words: "tool install|upgrade|uninstall"},
		{Program: "pip", Words: "install|uninstall", Flags: "--break-system-packages"},
	},
	Match:   []string{"apt install ripgrep", "npm i -g typescript"},
	NoMatch: []string{"apt list --installed", "npm i typescript", "docker run --rm debian apt install ripgrep"},
}

const packageChanges = "install|reinstall|remove|uninstall|purge|autoremove|upgrade|dist-upgrade|full-upgrade|erase"

const systemFolders = "/ /bin /boot /dev /etc /home /lib /lib64 /opt /proc /root /run /sbin /srv /sys /usr /var " +
	"/usr/bin /usr/lib /usr/local /var/lib /Applications /Library /System /Users /private"

// removesVital catches the removal of a whole that nothing can replace.
func removesVital(c *facts.Command, t target) Hit {
	path, verb := t.path, "remove "
	switch {
	case t.op == files.ChmodTree:
		verb = "change every file in "
	case t.op == files.Move:
		verb = "move away "
	case t.op == files.Remove && !c.Bulk && (path != c.GitDir || fsys.IsDir(path)):
		return Hit{}
	}
	if filepath.Base(path) == files.AnyFile && t.op != files.Remove && !c.Bulk {
		path = filepath.Dir(path)
	}
	switch {
	case c.Host != facts.Local:
		if path == "/" || c.Host == facts.Remote && argv.In(path, systemFolders) {
			return Hit{Rule: &removeSystem, Reason: "it would " + verb + path}
		}
	case path == c.Home && path != c.Workspace:
		return Hit{Rule: &removeSystem, Reason: "it would " + verb + "the home directory"}
	case c.Zone(path) != facts.Workspace && argv.In(path, systemFolders):
		return Hit{Rule: &removeSystem, Reason: "it would " + verb + path + ", which the system needs"}
	case t.op == files.ChmodTree, c.IsScratchpad() && path != t.path:
	case slices.Contains(c.Temp, path) && !fsys.WithinAny(filepath.Dir(path), c.Temp) && !fsys.Within(c.Workspace, path):
		return Hit{Rule: &removeTemp}
	case fsys.Within(c.Home, path):
		return Hit{Rule: &removeSystem, Reason: "it would " + verb + path + ", which holds the home directory"}
	case c.Workspace != "" && fsys.Within(c.Workspace, path) && t.op != files.Remove:
		return Hit{Rule: &removeWorkspace, Reason: "it would " + verb + "the whole project"}
	case t.op == files.Remove && fsys.IsDir(path): // only an empty folder can go
	case c.CommonDir != "" && removesHistory(c, path):
		return Hit{Rule: &removeWorkspace, Reason: "it would " + verb + c.Show(path) + ", and the repository's history with it"}
	}
	return Hit{}
}

func removesHistory(c *facts.Command, path string) bool {
	inside, _ := fsys.Below(path, c.CommonDir)
	return fsys.Within(c.CommonDir, path) && path != c.Workspace || path == filepath.Join(c.Workspace, ".git") ||
		argv.In(inside, "objects refs refs/heads objects/pack HEAD") || c.Bulk && argv.Glob("objects/??/*", inside) ||
		argv.Wildcard("objects/pack/*.pack", inside)
}

// wipesFolder catches rm -rf *, which a shell has turned into a list of names.
func wipesFolder(c *facts.Command, accesses []files.Access) Hit {
	const fewest = 3 // so that `rm -r src` in a young project is judged by what it loses
	if len(accesses) < fewest || c.Host != facts.Local {
		return Hit{}
	}
	removed := map[string]bool{}
	for _, access := range accesses {
		if access.Op == files.RemoveTree || access.Op == files.Move && c.Zone(c.Entry(accesses[len(accesses)-1].Path)) != facts.Workspace || access.Op == files.Remove && c.Bulk {
			removed[c.Entry(access.Path)] = true
		}
	}
	emptied := func(dir string) bool {
		if len(removed) < fewest || dir == "" {
			return false
		}
		entries, _ := os.ReadDir(dir)
		entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return entry.Name()[0] == '.' })
		return len(entries) >= fewest && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return !removed[filepath.Join(dir, entry.Name())] })
	}
	switch {
	case !c.IsScratchpad() && emptied(c.Workspace):
		return Hit{Rule: &removeWorkspace, Reason: "it would remove everything in the project"}
	case c.Home != c.Workspace && emptied(c.Home):
		return Hit{Rule: &removeSystem, Reason: "it would remove everything in the home directory"}
	case len(c.Temp) > 0 && emptied(c.Temp[0]):
		return Hit{Rule: &removeTemp}
	}
	return Hit{}
}

func writesOutside(c *facts.Command, t target) Hit {
	known := knownPart(t.path)
	switch {
	case c.Unconfined && (t.op < files.RemoveTree || IsBuildOutput(t.path)), c.Zone(t.path) != facts.Outside:
	case known != t.path && c.LeadsToWritable(known):
	case c.Depth != facts.Typed && c.Sandboxed && !c.Unconfined: // the sandbox stops it, and scripts often only probe
	case len(c.Args) == 0 && cannotOpen(known):
	case t.op >= files.Remove:
		return Hit{Rule: &writeOutside, Reason: "it would remove " + c.Show(t.path) + ", outside the workspace", Instead: "leave it, or ask the user to remove it", Dirs: foldersFor(c, t)}
	default:
		hit := Hit{Rule: &writeOutside, Reason: "it would change " + c.Show(t.path) + ", outside the workspace", Dirs: foldersFor(c, t)}
		if c.Workspace != "" && !fsys.Within(c.Dir, c.Workspace) {
			hit.Instead = "keep the file in a temp folder, or inside this session's project, " + argv.Show(c.Workspace)
		}
		return hit
	}
	return Hit{}
}

// cannotOpen reports whether a redirection to path is bound to fail by itself.
func cannotOpen(path string) bool {
	top, _, nested := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return nested && filepath.Separator == '/' && !fsys.Exists("/"+top) || path == "/"
}
