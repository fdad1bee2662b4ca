package profile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sensitive"
	"gsh/internal/sensitive/survey"
	"gsh/internal/sys/fsys"
	"gsh/sandbox"
)

// maxSourced bounds the files that are followed from the start-up files.
const maxSourced = 40

// settingsFile is a file in the home directory that holds secrets among its settings.
type settingsFile struct {
	path, text string
	secrets    []sensitive.Finding
	// needed is set for one without which shells or git do not work.
	needed bool
}

// hideByKind shows such files without their secrets.
func (b *builder) hideByKind() {
	for _, file := range b.settingsWithSecrets() {
		secrets := slices.DeleteFunc(file.secrets, func(secret sensitive.Finding) bool { return b.passes(secret.Name) })
		if len(secrets) == 0 || b.landmarks.Lifts(b.opened, file.path) || b.Access(file.path) == sandbox.Hidden {
			continue
		}
		content := sensitive.Without(file.text, secrets)
		if file.needed {
			content += "\n# gsh has taken the secrets out of this file.\n"
			b.Needed = append(b.Needed, file.path)
		}
		b.StandIns = append(b.StandIns, sandbox.StandIn{Path: file.path, Content: content})
	}
}

func (b *builder) settingsWithSecrets() (files []settingsFile) {
	var paths []string
	for _, name := range sensitive.HomeNeeded {
		if found, there := b.listings.find(b.User.Home, name); there {
			addOnce(&paths, found.target)
		}
	}
	inspect := func(path string, needed bool) (text string) {
		text, secrets := sensitive.Inspect(path)
		// A dotfiles repository is there to be edited.
		if len(secrets) > 0 && (!b.Workspace.Contains(path) || b.Workspace.Contains(b.User.Home)) {
			files = append(files, settingsFile{path, text, secrets, needed})
		}
		return text
	}
	for i := 0; i < min(len(paths), maxSourced); i++ {
		for _, path := range sourcedBy(inspect(paths[i], true), b.User.Home) {
			addOnce(&paths, path)
		}
	}
	for _, path := range b.surveyHome() {
		if path = fsys.RealPath(path); !slices.Contains(paths, path) {
			paths = append(paths, path)
			inspect(path, false)
		}
	}
	return files
}

// sourcedBy returns the small files in the home directory that a shell script
// plainly reads in. Large ones are tools' own code.
func sourcedBy(script, home string) (paths []string) {
	const small = 16 << 10
	previous := ""
	for word := range strings.FieldsSeq(script) {
		if previous == "source" || previous == "." {
			name := strings.NewReplacer(`"`, "", `'`, "", ";", "", "${HOME}", home, "$HOME", home).Replace(word)
			path := filepath.Clean(fsys.ExpandHome(name, home))
			if info, err := os.Stat(path); fsys.Within(path, home) && err == nil && info.Size() <= small {
				paths = append(paths, fsys.RealPath(path))
			}
		}
		previous = word
	}
	return paths
}

// surveyHome finds the files of tools that gsh does not list.
func (b *builder) surveyHome() []string {
	found := b.surveyTools(b.User.Home, "")
	if dir := b.variablePath("XDG_CONFIG_HOME"); dir != "" && dir != fsys.RealPath(filepath.Join(b.User.Home, ".config")) {
		found = append(found, b.surveyTools(dir, ".config/")...)
	}
	return found
}

// surveyTools looks in the home directory, or in the folder that stands for prefix in it.
func (b *builder) surveyTools(root, prefix string) []string {
	name := func(path string) string { return prefix + filepath.ToSlash(strings.TrimLeft(path[len(root):], `/\`)) }
	return b.look(b.User.StateDir, survey.Area{
		Root: root, FollowLinks: true,
		Enters: func(folder string) bool { return sensitive.IsToolFolder(name(folder)) && !b.isOwnState(folder) },
		Wants:  func(path string, isFolder bool) bool { return !isFolder && sensitive.IsSettingsFile(name(path)) },
		Confirms: func(path string) bool {
			_, secrets := sensitive.Inspect(path)
			return len(secrets) > 0
		},
	}).Found
}
