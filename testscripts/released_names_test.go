package testscripts

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const releasedNames = "released/names.txt"

var releasedSource = flag.String("released-source", "", "add the exported names of the release in this `folder` to "+releasedNames)

// Programs that import a release must still compile. New names are free.
func TestReleasedNamesStillExist(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the names are recorded for Linux")
	}
	t.Parallel()
	content, err := os.ReadFile(releasedNames)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' })
	if *releasedSource != "" {
		promised = slices.Compact(slices.Sorted(slices.Values(append(promised, exportedNames(t, *releasedSource)...))))
		if err := os.WriteFile(releasedNames, []byte(strings.Join(promised, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if len(promised) == 0 {
		t.Fatal("no names are recorded")
	}
	today := exportedNames(t, "..")
	for _, line := range promised {
		if slices.Contains(today, line) {
			continue
		}
		name, _, _ := strings.Cut(line, " ")
		if i := slices.IndexFunc(today, func(now string) bool { return strings.HasPrefix(now, name+" ") }); i >= 0 {
			t.Errorf("changed:\n  released: %s\n  today:    %s", line, today[i])
		} else {
			t.Errorf("gone: %s", line)
		}
	}
}

// exportedNames describes the public packages in a checkout, one name to a line.
func exportedNames(t *testing.T, checkout string) []string {
	public := []string{"gsh/audit", "gsh/completions", "gsh/interp", "gsh/policy", "gsh/sandbox"}
	list := exec.Command("go", append([]string{"list", "-trimpath", "-export", "-f", "{{.Export}}"}, public...)...)
	list.Dir, list.Stderr = checkout, os.Stderr
	output, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	files := strings.Split(string(output), "\n")
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(files[slices.Index(public, path)])
	})
	var objects []types.Object
	api := surface{names: map[*types.Named]string{}}
	for _, path := range public {
		pkg, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			object := pkg.Scope().Lookup(name)
			if !object.Exported() {
				continue
			}
			objects = append(objects, object)
			named, isNamed := types.Unalias(object.Type()).(*types.Named)
			if _, isType := object.(*types.TypeName); isType && isNamed && api.names[named] == "" {
				api.names[named] = pkg.Name() + "." + name
			}
		}
	}
	for _, object := range objects {
		api.describe(object)
	}
	return api.lines
}

// surface describes what an importer can depend on. It leaves out parameters'
// names, and where inside gsh a type is declared.
type surface struct {
	names map[*types.Named]string
	lines []string
}

func (s *surface) add(format string, args ...any) {
	s.lines = append(s.lines, fmt.Sprintf(format, args...))
}

func (s *surface) describe(object types.Object) {
	name := object.Pkg().Name() + "." + object.Name()
	switch object := object.(type) {
	case *types.Const:
		s.add("%s const %s = %s", name, s.spell(object.Type()), object.Val().ExactString())
	case *types.Var:
		s.add("%s var %s", name, s.spell(object.Type()))
	case *types.Func:
		s.add("%s %s", name, s.spell(object.Type()))
	case *types.TypeName:
		s.describeType(name, object.Type())
	}
}

func (s *surface) describeType(name string, t types.Type) {
	s.add("%s type %s", name, s.spell(t.Underlying()))
	if types.Comparable(t) {
		s.add("%s comparable", name)
	}
	s.describeFields(name, t)
	for _, receiver := range []types.Type{types.NewPointer(t), t} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if !method.Obj().Exported() {
				continue
			}
			if receiver == t {
				s.add("%s.%s needs no pointer", name, method.Obj().Name())
			} else {
				s.add("%s.%s %s", name, method.Obj().Name(), s.spell(method.Type()))
			}
		}
	}
}

func (s *surface) describeFields(name string, t types.Type) {
	fields, ok := t.Underlying().(*types.Struct)
	for i := 0; ok && i < fields.NumFields(); i++ {
		field := fields.Field(i)
		if field.Exported() {
			s.add("%s.%s field %s", name, field.Name(), s.spell(field.Type()))
		}
		if key, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ","); key != "" {
			s.add("%s.%s json %s", name, field.Name(), key)
		}
		if field.Embedded() {
			s.describeFields(name, field.Type())
		}
	}
}

func (s *surface) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		name := s.names[t]
		if pkg := t.Obj().Pkg(); name == "" && pkg != nil && strings.HasPrefix(pkg.Path(), "gsh/") {
			// An importer cannot name this type, but can use what it holds.
			name = "internal(" + t.Obj().Name() + ")"
			s.names[t] = name
			s.describeType(name, t)
		}
		if name != "" {
			return name
		}
		return t.String()
	case *types.Pointer:
		return "*" + s.spell(t.Elem())
	case *types.Slice:
		return "[]" + s.spell(t.Elem())
	case *types.Map:
		return "map[" + s.spell(t.Key()) + "]" + s.spell(t.Elem())
	case *types.Struct:
		return "struct"
	case *types.Interface:
		// One line, since a new method breaks every implementation.
		var methods []string
		for method := range t.Methods() {
			methods = append(methods, method.Name()+" "+s.spell(method.Type()))
		}
		return "interface{" + strings.Join(methods, "; ") + "}"
	case *types.Signature:
		parameters := s.spellAll(t.Params())
		if t.Variadic() {
			parameters += "..."
		}
		return "func(" + parameters + ") (" + s.spellAll(t.Results()) + ")"
	default:
		return t.String()
	}
}

func (s *surface) spellAll(tuple *types.Tuple) string {
	var spelled []string
	for variable := range tuple.Variables() {
		spelled = append(spelled, s.spell(variable.Type()))
	}
	return strings.Join(spelled, ", ")
}
