package intent

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"gsh/policy/internal/argv"
)

// Request is a call of a web API.
type Request struct {
	// Method is in capitals. Path has no host, and may have a query.
	Method, Path string
	// Bodies hold JSON, or name=value pairs. Headers hold "Name: value".
	Bodies, Headers []string
}

// Field is a named value in a request's query, headers or body.
type Field struct{ Name, Value string }

// Fields returns a request's named values, at any depth, with their names in lower case.
func (r Request) Fields() []Field {
	var fields []Field
	add := func(name, value string) {
		fields = append(fields, Field{strings.ToLower(name), strings.TrimSpace(value)})
	}
	for _, header := range r.Headers {
		name, value, _ := strings.Cut(header, ":")
		add(name, value)
	}
	_, query, _ := strings.Cut(r.Path, "?")
	for _, body := range append([]string{query}, r.Bodies...) {
		if body = strings.TrimSpace(body); strings.HasPrefix(body, "{") || strings.HasPrefix(body, "[") {
			jsonFields(body, add)
			continue
		}
		for pair := range strings.SplitSeq(body, "&") {
			name, value, _ := strings.Cut(pair, "=")
			if decoded, err := url.QueryUnescape(value); err == nil {
				value = decoded
			}
			add(strings.TrimSuffix(name, ":"), value)
		}
	}
	return fields
}

// jsonFields reports each string with the token that follows it. A value is
// then also reported as a name, which does no harm.
func jsonFields(body string, add func(name, value string)) {
	decoder := json.NewDecoder(strings.NewReader(argv.Show(body)))
	for name := ""; ; {
		token, err := decoder.Token()
		if err != nil {
			return
		}
		text, _ := token.(string)
		if token == true {
			text = "true"
		}
		add(name, text)
		name = text
	}
}

// Action returns what the request does.
func (r Request) Action() Action {
	action := r.byPath()
	for _, field := range r.Fields() {
		if field.Name == "type" && strings.HasSuffix(r.Path, "/actions") {
			field.Name = "action"
		}
		if inner := field.action(r.Method); inner.Effect > action.Effect || inner.Effect == Reads && action.Effect == Unclear {
			action = inner
		}
	}
	// Search engines take a list of commands as the body.
	if slices.ContainsFunc(r.Bodies, func(body string) bool { return argv.Like(strings.ReplaceAll(body, " ", ""), `{"delete":{* <delete>*`) }) {
		return Action{Effect: Removes, Verb: "delete"}
	}
	return action
}

func (r Request) byPath() Action {
	path, _, _ := strings.Cut(r.Path, "?")
	segments := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	end := segments[max(0, len(segments)-2):] // the last is often an id
	action := Action{Verb: r.Method, Nouns: Tokens(strings.Join(withoutOwner(segments), "/"))}
	switch r.Method {
	case "GET", "HEAD", "OPTIONS":
		action.Effect = Reads
		return action
	case "DELETE", "PURGE", "BAN":
		if action.Effect = Removes; slices.ContainsFunc(end, func(segment string) bool { return isA(Action{Nouns: Tokens(segment)}.object(), minor) }) {
			action.Effect = Adds
		}
		return action
	}
	for i, segment := range slices.Backward(end) {
		inner := named(strings.TrimSuffix(segment, ".json"))
		isLast := i == len(end)-1
		switch inner.Nouns = append(Tokens(argv.At(segments, len(segments)-3)), inner.Nouns...); {
		case isLast && segment == "merges":
			return Action{Effect: Merges, Verb: "merge"}
		case isLast && inner.Effect == Unclear && isA(inner.object(), costly):
			return Action{Effect: Disrupts, Verb: inner.object()}
		case isLast && inner.Effect == Reads:
			return inner
		case isLast && inner.Effect >= Merges && segment != "merge_requests", inner.Effect == Removes && len(Tokens(segment)) == 1:
			return inner.weighed()
		}
	}
	isRepository := len(segments) == 3 && segments[0] == "repos"
	if r.Method == "POST" && action.hasNoun("secret env variable") || r.Method != "POST" && (action.IsOnSettings() || isRepository) {
		action.Effect = Changes
	}
	return action
}

// withoutOwner drops the names in repos/OWNER/NAME, which say nothing about the request.
func withoutOwner(segments []string) []string {
	if at := slices.Index(segments, "repos"); at >= 0 {
		return argv.From(segments, at+3)
	}
	return segments
}

// action returns what a field asks for, in APIs that have one address for everything.
func (f Field) action(method string) Action {
	switch {
	case argv.In(f.Name, "action x-http-method-override _method") || method != "GET" && argv.In(f.Name, "op operation method kind command cmd x-amz-target"):
		if action := named(f.Value); !strings.Contains(f.Value, " ") && action.Effect >= Merges {
			return action.weighed()
		}
	case method == "GET":
	case f.Name == "query" && strings.HasPrefix(f.Value, "mutation"):
		return OfMutation(f.Value)
	case f.Name == "query" && (strings.HasPrefix(f.Value, "query") || strings.HasPrefix(f.Value, "{")) && !strings.Contains(f.Value, "mutation"):
		return Action{Effect: Reads, Verb: "query"}
	case argv.In(f.Name, "archived deleted disabled purge_everything") && f.Value == "true":
		return Action{Effect: Disrupts, Verb: f.Name}
	}
	return Action{}
}

// OfMutation returns the gravest action in a GraphQL mutation, whose calls are the names before a bracket.
func OfMutation(query string) Action {
	gravest := Action{Effect: Adds}
	_, query, _ = strings.Cut(query, "{")
	for i, code := range strings.Split(query, `"`) {
		for i%2 == 0 {
			before, after, found := strings.Cut(code, "(")
			if !found {
				break
			}
			before = strings.TrimSpace(before)
			action := named(before[strings.LastIndexAny(before, " \t\n{}:,")+1:]).weighed()
			if action.Effect > gravest.Effect && (action.Effect != Changes || action.IsOnSettings()) && !action.hasNoun("review") {
				gravest = action
			}
			code = after
		}
	}
	return gravest
}
