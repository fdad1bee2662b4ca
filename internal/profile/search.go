package profile

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/rebuildable"
	"gsh/internal/sensitive"
	"gsh/internal/sensitive/survey"
	"gsh/internal/sys/fsys"
	"gsh/sandbox"
)

// maxFound bounds the mounts that one search can add to every call.
const maxFound = 200

// look keeps an area's survey below the folder store.
func (b *builder) look(store string, area survey.Area) survey.Result {
	sum := sha256.Sum256([]byte(area.Root + "\x00" + area.Key))
	result := area.Look(filepath.Join(store, "surveys", hex.EncodeToString(sum[:8])))
	if len(result.Found) > maxFound {
		result.Found, result.Cut = result.Found[:maxFound], true
	}
	if result.Cut {
		addOnce(&b.Shortfalls, fmt.Sprintf("%s is too large to search to the end: secrets deep in it may be guarded only by the rules", area.Root))
	}
	return result
}

// surveyProject finds the dotenv files in a work tree, and its packages.
func (b *builder) surveyProject(root string) survey.Result {
	return b.look(b.state, survey.Area{
		Root: root, Enters: b.holdsOwnWork, Likely: marksPackage,
		Wants: func(path string, isFolder bool) bool { return !isFolder && sensitive.IsEnvFile(filepath.Base(path)) },
	})
}

// holdsOwnWork is false for the folders that tools fill.
func (b *builder) holdsOwnWork(folder string) bool {
	name := filepath.Base(folder)
	return name != ".git" && name != "target" && rebuildable.ByName(name) != rebuildable.Certain && !b.isOwnState(folder)
}

func marksPackage(name string) bool {
	switch name {
	case "package.json", "pyproject.toml", "requirements.txt", "manage.py", "go.mod", "Cargo.toml", "Gemfile", "composer.json", "mix.exs",
		"pom.xml", "build.gradle", "build.gradle.kts", "Dockerfile", "compose.yaml", "docker-compose.yml", "wrangler.toml", ".git":
		return true
	}
	return strings.HasPrefix(name, ".env")
}

// hideConfigured hides what sandbox.hide names.
func (b *builder) hideConfigured() {
	hide := func(path string) {
		// Only a grant for the very path overrides the user's own word.
		if path = fsys.RealPath(path); !slices.Contains(b.opened, path) {
			addOnce(&b.Hidden, path)
			b.Writable = slices.DeleteFunc(b.Writable, func(writable string) bool { return writable == path })
		}
	}
	byBase := map[string][]sensitive.Pattern{}
	var bases []string
	for _, entry := range b.box.Hide {
		if pattern := sensitive.Pattern(entry); pattern.IsLiteral() {
			if !fsys.Exists(entry) {
				b.await(fsys.RealPath(entry))
			}
			hide(entry)
		} else {
			byBase[pattern.Base()] = append(byBase[pattern.Base()], pattern)
			addOnce(&bases, pattern.Base())
		}
	}
	for _, base := range bases {
		patterns := byBase[base]
		some := func(test func(sensitive.Pattern, string) bool, path string) bool {
			return slices.ContainsFunc(patterns, func(pattern sensitive.Pattern) bool { return test(pattern, path) })
		}
		for _, path := range b.look(b.state, survey.Area{
			Root: base, Key: fmt.Sprintf("%q", patterns), Likely: marksPackage,
			Enters: func(folder string) bool {
				return some(sensitive.Pattern.MayCoverBelow, folder) && b.holdsOwnWork(folder)
			},
			Wants: func(path string, _ bool) bool { return some(sensitive.Pattern.Covers, path) },
		}).Found {
			// A link that a command made must not stop all work.
			if target := fsys.RealPath(path); !b.landmarks.IsBroad(target) && b.Access(target) != sandbox.Hidden {
				hide(target)
			}
		}
	}
}
