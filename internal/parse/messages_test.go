package parse

import (
	"cmp"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const endOfInput = "the end"

// messages lists the pieces of mvdan/sh's error messages that this package
// looks for, since its errors have no codes. Each has a source that draws it.
var messages = []struct {
	piece, source string
	// token is what bash calls unexpected, or empty if bash's parser accepts the source.
	token string
}{
	{"`!` cannot form", "!", ""},
	{"expansions not allowed in heredoc", "cat <<$a\ntext\n$a\n", ""},
	{"redirects before compound commands", ">f export a=1", ""},
	{"array element values", "a=(b & c)", "&"},
	{"`case x` must", "case a do", "do"},
	{"reached EOF without matching `", "a $(b", endOfInput},
	{"reached EOF without closing quote ", "a 'b", endOfInput},
	{"unclosed here-document", "cat <<END\ntext", ""},
	{"cannot negate a command multiple", "! ! true", ""},
	{"`!` can only", "time ! true", ""},
	{"invalid var name", "export 1a=b", ""},
	{"inline variables cannot", "a=(1 2) true", ""},
	{"invalid func name", `a"b"() { :; }`, ""},
	{" can only ", "a; )", ")"},
	{"statements must", "(a) b", "b"},
	{"`foo(`", "a(b", "b"},
	{"must be followed by a", "a > ;", ";"},
	{"must", "a | &", "&"},
}

func TestLibraryStillWordsItsErrorsSo(t *testing.T) {
	for _, test := range messages {
		_, err := newParser().Parse(strings.NewReader(test.source), "")
		if err == nil || !strings.Contains(err.Error(), test.piece) {
			t.Errorf("%q: mvdan/sh says %v, and no longer %q", test.source, err, test.piece)
		}
		_, err = Script(test.source)
		if problem, failed := errors.AsType[*Error](err); failed != (test.token != "") || failed && cmp.Or(problem.Token, endOfInput) != test.token {
			t.Errorf("%q: got %#v, want the token %q", test.source, err, test.token)
		}
	}
}

func TestEveryMessageIsListed(t *testing.T) {
	var listed []string
	for _, test := range messages {
		listed = append(listed, test.piece)
	}
	files, _ := filepath.Glob("*.go")
	found := 0
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if piece, ok := soughtInMessage(node); ok && !strings.HasSuffix(name, "_test.go") {
				if found++; !slices.Contains(listed, piece) {
					t.Errorf("%s looks for %q, which is not among the tested messages", name, piece)
				}
			}
		}
	}
	if found < len(listed) {
		t.Errorf("the code looks for %d messages, and %d are listed", found, len(listed))
	}
}

// soughtInMessage matches a call such as strings.HasPrefix(err.Message, "piece").
func soughtInMessage(node ast.Node) (piece string, ok bool) {
	call, ok := node.(*ast.CallExpr)
	if !ok || len(call.Args) != 2 {
		return "", false
	}
	field, isField := call.Args[0].(*ast.SelectorExpr)
	literal, isLiteral := call.Args[1].(*ast.BasicLit)
	if !isField || !isLiteral || field.Sel.Name != "Message" {
		return "", false
	}
	piece, err := strconv.Unquote(literal.Value)
	return piece, err == nil
}
