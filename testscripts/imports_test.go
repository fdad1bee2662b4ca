package testscripts

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gsh/internal/decide"
	"gsh/policy"
)

// layer is a row of the tour's table of packages.
type layer struct{ folder, side string }

func layersOfTour(t *testing.T) (layers []layer) {
	row := regexp.MustCompile("(?m)^\\| `([a-z/]+)` \\| (entry|outside|inside|both) \\|")
	for _, found := range row.FindAllStringSubmatch(pages(t)["../docs/architecture.md"], -1) {
		layers = append(layers, layer{found[1], found[2]})
	}
	return layers
}

func layerOf(layers []layer, pkg string) int {
	return slices.IndexFunc(layers, func(l layer) bool { return strings.HasPrefix(pkg+"/", l.folder+"/") })
}

// sources parses the binary's files for every system, by their paths from the root.
func sources(t *testing.T) map[string]*ast.File {
	files := map[string]*ast.File{}
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(filepath.ToSlash(path), "../")
		if err == nil && entry.IsDir() && slices.Contains([]string{"testscripts", "internal/dev", ".git", "vendor", "bin", "dist"}, name) {
			return fs.SkipDir
		}
		if err == nil && strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			files[name], err = parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// beyondOptions returns a name that a file takes from interp, other than its reading of bash's options.
func beyondOptions(file *ast.File) (name string) {
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if pkg, ok := selector.X.(*ast.Ident); ok && pkg.Name == "interp" && !strings.HasSuffix(selector.Sel.Name, "Invocation") {
				return selector.Sel.Name
			}
		}
	}
	return ""
}

func TestImports(t *testing.T) {
	layers, used := layersOfTour(t), map[int]bool{}
	for path, file := range sources(t) {
		own := layerOf(layers, path)
		if used[own] = true; own < 0 {
			t.Errorf("%s: the table in docs/architecture.md has no row for it", path)
			continue
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			imported, ours := strings.CutPrefix(imported, "gsh/")
			other := layerOf(layers, imported)
			switch from := layers[own].side; {
			case !ours || other == own || from == "entry":
			case other < own:
				t.Errorf("%s imports %s, which is not below it in docs/architecture.md", path, imported)
			case from == "outside" && imported == "interp":
				if name := beyondOptions(file); name != "" {
					t.Errorf("%s would run interp.%s outside the sandbox", path, name)
				}
			case layers[other].side != from && layers[other].side != "both":
				t.Errorf("%s (%s) imports %s (%s)", path, from, imported, layers[other].side)
			}
		}
	}
	for i, l := range layers {
		if !used[i] {
			t.Errorf("docs/architecture.md lists %s, which has no code", l.folder)
		}
	}
}

// The built-in rules' part of the reference is generated. This covers the ids that are written elsewhere.
func TestEveryRuleIsInTheReference(t *testing.T) {
	ids := []string{"mode-ask", "mode-ask-all", "mode-read-only", "grant-command", "timeout"}
	for path, file := range sources(t) {
		for node := range ast.Preorder(file) {
			field, ok := node.(*ast.KeyValueExpr)
			if !ok || !strings.HasPrefix(path, "internal/") {
				continue
			}
			key, _ := field.Key.(*ast.Ident)
			value, _ := field.Value.(*ast.BasicLit)
			if key != nil && value != nil && (key.Name == "Rule" || key.Name == "id" && strings.HasPrefix(path, "internal/decide/")) {
				ids = append(ids, strings.Trim(value.Value, `"`))
			}
		}
	}
	if !slices.Contains(ids, "outside-workspace") {
		t.Fatalf("the decider's rules were not found among %q", ids)
	}
	reference := pages(t)["../docs/rules.md"]
	for _, id := range ids {
		isBuiltin := slices.ContainsFunc(policy.Builtins(), func(rule policy.Builtin) bool { return rule.ID == id })
		if !isBuiltin && !slices.Contains(decide.RuleIDs(), id) {
			t.Errorf("decide.RuleIDs, which `gsh policy show` prints, lacks %s", id)
		}
		if !strings.Contains(reference, "`"+id+"`") {
			t.Errorf("docs/rules.md does not list the rule %s", id)
		}
	}
}
