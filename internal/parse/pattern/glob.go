package pattern

import (
	"cmp"
	"io/fs"
	"os"
	"slices"
	"strings"

	"gsh/internal/parse/quote"
)

// Globber expands patterns to file names.
type Globber struct {
	Flags Flags
	// Base, with its final slash, is put before relative names to find them.
	Base string
	// Hidden lets wildcards match a leading dot, Dots offers . and .. too, and
	// Recursive makes ** cross directories.
	Hidden, Dots, Recursive bool
	// MayList, if set, is asked before each folder is listed.
	MayList func() bool
}

// Glob returns the sorted names that match text.
func (g Globber) Glob(text string) []string {
	paths := []string{""}
	components := strings.Split(text, "/")
	for i, component := range components {
		last := i == len(components)-1
		if !last && (len(component)-len(strings.TrimRight(component, `\`)))%2 == 1 {
			component = component[:len(component)-1] // an escaped slash is still a slash
		}
		var next []string
		switch {
		case component == "**" && g.Recursive:
			if !last && components[i+1] == "**" {
				continue
			}
			// A folder keeps its slash only as it was written.
			matched := last && HasWildcards(strings.Join(components[:i], "/"), g.Flags)
			for _, dir := range paths {
				switch {
				case dir == "" && last, dir != "" && !g.exists(dir):
				case matched && dir != "/":
					next = append(next, strings.TrimSuffix(dir, "/"))
				default:
					next = append(next, dir)
				}
				next = g.descend(next, dir, last, i+2 == len(components) && components[i+1] == "")
			}
		case HasWildcards(component, g.Flags):
			pattern := Compile(component, g.Flags)
			for _, dir := range paths {
				next = g.match(next, dir, pattern, last)
			}
		default:
			for _, dir := range paths {
				if path := dir + quote.Strip(component); !last {
					next = append(next, path+"/")
				} else if path != "" && g.exists(path) {
					next = append(next, path)
				}
			}
		}
		paths = next
	}
	slices.Sort(paths)
	return paths
}

func (g Globber) locate(path string) string {
	if strings.HasPrefix(path, "/") {
		return path
	}
	return g.Base + cmp.Or(path, ".")
}

func (g Globber) exists(path string) bool {
	_, err := os.Lstat(g.locate(path))
	return err == nil
}

func (g Globber) entries(dir string) []fs.DirEntry {
	if g.MayList != nil && !g.MayList() {
		return nil
	}
	file, err := os.Open(g.locate(dir)) // dir ends in a slash, so this is never a FIFO
	if err != nil {
		return nil
	}
	defer file.Close()
	entries, _ := file.ReadDir(-1)
	return entries
}

func (g Globber) match(paths []string, dir string, pattern *Pattern, last bool) []string {
	suffix := "/"
	if last {
		suffix = ""
	}
	for _, name := range [...]string{".", ".."} {
		if g.Dots && pattern.matchDotted(name) {
			paths = append(paths, dir+name+suffix)
		}
	}
	for _, entry := range g.entries(dir) {
		name, matches := entry.Name(), pattern.Match
		if name[0] == '.' && !g.Hidden {
			matches = pattern.matchDotted
		}
		if (last || entry.Type()&(fs.ModeDir|fs.ModeSymlink) != 0) && matches(name) {
			paths = append(paths, dir+name+suffix)
		}
	}
	return paths
}

// descend appends what ** matches below dir: everything if it ends the pattern,
// or else directories, with links to them if links is set.
func (g Globber) descend(paths []string, dir string, everything, links bool) []string {
	for _, entry := range g.entries(dir) {
		if entry.Name()[0] == '.' && !g.Hidden {
			continue
		}
		path := dir + entry.Name()
		if everything {
			paths = append(paths, path)
		} else if entry.IsDir() || links && entry.Type()&fs.ModeSymlink != 0 {
			paths = append(paths, path+"/")
		}
		if entry.IsDir() {
			paths = g.descend(paths, path+"/", everything, links)
		}
	}
	return paths
}

// MatchPath reports whether text matches a path, with wildcards never matching
// a slash.
func MatchPath(text, path string, flags Flags) bool {
	return strings.Count(text, "/") == strings.Count(path, "/") &&
		slices.EqualFunc(strings.Split(text, "/"), strings.Split(path, "/"), func(component, name string) bool {
			return Compile(component, flags).Match(name)
		})
}
