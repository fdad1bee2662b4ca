package tree

import (
	"math/rand/v2"
	"strings"
	"testing"

	"gsh/internal/parse"
)

// Any mix of the pieces that the parser treats apart is a tree or an error.
func TestScrapsOfSyntaxLowerOrFail(t *testing.T) {
	pieces := []string{
		"<<", "<<-", "<<E", "<<'E'", "E", "END", "E)", "\n", "\n", "\nE\n", "\nE)", " ", " ", "\t", "\\\n", "\\", "$(", "$(cat <<E", "<(", ")", "(", "((", "))", "$((", "`",
		"'", `"`, "${a:-", "${", "}", "[", "]", "a=(", "a", "=", "[[ ", " ]]", "-v ", "!", "! ", ";", "&", "|", "for ", "do ", "done", "time ", "--",
		"export", "()", "{ ", ">f ", "case ", " in ", "esac", "#", "\xff", "al ",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 20_000 {
		var source strings.Builder
		for range 1 + random.IntN(9) {
			source.WriteString(pieces[random.IntN(len(pieces))])
		}
		lowerAll(t, source.String(), round%2 == 0)
	}
}

func lowerAll(t *testing.T, source string, posix bool) {
	defer func() {
		if fault := recover(); fault != nil {
			t.Errorf("%q: %v", source, fault)
		}
	}()
	reader := parse.NewReader(source, 1)
	reader.Posix, reader.Alias = posix, func(name string) (string, bool) { return "{ ", name == "al" }
	for chunk, err := reader.Next(); err == nil; chunk, err = reader.Next() {
		list, _ := Lower(chunk, true)
		for _, statement := range list {
			if statement.String() == "" && statement.Command == nil {
				t.Errorf("%q has an empty statement", source)
			}
		}
	}
}
