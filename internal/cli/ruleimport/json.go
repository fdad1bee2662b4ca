package ruleimport

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
)

func parseJSON(name string, content []byte) (root object, err error) {
	name, content = safetext.Line(name), fsys.NormalizeText(content)
	blankComments(content)
	if len(bytes.TrimSpace(content)) == 0 {
		return nil, fmt.Errorf("%s: the file is empty", name)
	}
	err = json.Unmarshal(content, &root)
	if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(content[:max(fault.Offset-1, 0)], []byte("\n"))
		return nil, fmt.Errorf("%s:%d: not valid JSON: %s", name, line, safetext.Line(fault.Error()))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: expected a JSON object, which starts with {", name)
	}
	if key, offset := duplicateKey(json.NewDecoder(bytes.NewReader(content))); offset > 0 {
		line := 1 + bytes.Count(content[:offset], []byte("\n"))
		return nil, fmt.Errorf("%s:%d: duplicate key %+.80q, which would hide the first; merge the two", name, line, key)
	}
	return root, nil
}

// duplicateKey reads one value of a valid document. The offset is 0 when no
// object in it repeats a key.
func duplicateKey(decoder *json.Decoder) (key string, offset int64) {
	opening, _ := decoder.Token()
	if _, nested := opening.(json.Delim); !nested {
		return "", 0
	}
	for seen := map[json.Token]bool{}; decoder.More(); {
		if opening == json.Delim('{') {
			token, _ := decoder.Token()
			if seen[token] {
				return fmt.Sprint(token), decoder.InputOffset()
			}
			seen[token] = true
		}
		if key, offset := duplicateKey(decoder); offset > 0 {
			return key, offset
		}
	}
	_, _ = decoder.Token() // the closing bracket
	return "", 0
}

// blankComments turns the comments and trailing commas that editors tolerate in
// settings files into spaces, so that line numbers stay right.
func blankComments(text []byte) {
	comma := -1
	for i := 0; i < len(text); i++ {
		rest := text[i:]
		switch c := text[i]; {
		case bytes.HasPrefix(rest, []byte("//")), bytes.HasPrefix(rest, []byte("/*")):
			closing := []byte("\n")
			if rest[1] == '*' {
				closing = []byte("*/")
			}
			inside, _, _ := bytes.Cut(rest[2:], closing)
			for j := range min(2+len(inside)+len(closing), len(rest)) {
				if rest[j] != '\n' {
					rest[j] = ' '
				}
			}
		case c == ',':
			comma = i
		case c == '"':
			for i, comma = i+1, -1; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case c > ' ':
			if comma >= 0 && (c == ']' || c == '}') {
				text[comma] = ' '
			}
			comma = -1
		}
	}
}
