package ruleimport

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tailscale/hujson"

	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
)

// maxBrackets keeps the recursive parser from overflowing the stack.
const maxBrackets = 100_000

// parseJSON takes the comments and trailing commas that editors tolerate in settings files.
func parseJSON(name string, content []byte) (root object, err error) {
	name, content = safetext.Line(name), bytes.TrimRight(fsys.NormalizeText(content), " \t\n")
	if len(content) == 0 {
		return nil, fmt.Errorf("%s: the file is empty", name)
	}
	if bytes.Count(content, []byte("{"))+bytes.Count(content, []byte("[")) > maxBrackets {
		return nil, fmt.Errorf("%s: not valid JSON: it holds more than %d objects and lists", name, maxBrackets)
	}
	lineAt := func(offset int) int { return 1 + bytes.Count(content[:offset], []byte("\n")) }
	tree, err := hujson.Parse(append(content, '\n')) // the parser wants a last comment ended
	if err != nil {
		var line int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line) // the error has no field for it
		cause := safetext.Shorten(cmp.Or(errors.Unwrap(err), err).Error(), 200)
		return nil, fmt.Errorf("%s:%d: not valid JSON: %s", name, min(line, lineAt(len(content))), safetext.Line(cause))
	}
	for value := range tree.All() {
		if object, ok := value.Value.(*hujson.Object); ok {
			seen := map[string]bool{}
			for _, member := range object.Members {
				key := member.Name.Value.(hujson.Literal).String()
				if seen[key] {
					return nil, fmt.Errorf("%s:%d: duplicate key %+.80q, which would hide the first; merge the two", name, lineAt(member.Name.StartOffset), key)
				}
				seen[key] = true
			}
		}
	}
	tree.Standardize()
	if json.Unmarshal(tree.Pack(), &root) != nil {
		return nil, fmt.Errorf("%s: expected a JSON object, which starts with {", name)
	}
	return root, nil
}
