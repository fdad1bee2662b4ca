package walk

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

// substitutedPipe is what <(...) expands to.
const substitutedPipe = "/dev/fd/" + argv.Unknown

// redirect reports a redirection and applies it to around. It returns the file
// that standard output now goes to, if any.
func (w *walker) redirect(r *syntax.Redirect, s *state, around *streams) (outputFile string) {
	descriptor := ""
	if r.N != nil {
		descriptor = r.N.Value
		if name, ok := strings.CutPrefix(descriptor, "{"); ok {
			s.set(strings.TrimSuffix(name, "}"), argv.Unknown)
		}
	}
	read := func(input facts.Stream) {
		if descriptor == "" || descriptor == "0" {
			around.input, around.fromPipe = input, false
		}
	}
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		read(facts.Text(w.hereDocument(r, s)))
		return ""
	case syntax.WordHdoc:
		read(facts.Text(w.text(r.Word, s) + "\n"))
		return ""
	}
	targets := w.fields([]*syntax.Word{r.Word}, s)
	if len(targets) != 1 || r.Op == syntax.DplIn {
		return ""
	}
	path, op, isOutput := targets[0], r.Op, descriptor == "" || descriptor == "1"
	if op == syntax.DplOut {
		if !argv.Known(path) || strings.Trim(path, "0123456789-") == "" {
			around.toCaller = around.toCaller && (!isOutput || path == "2")
			return ""
		}
		op = syntax.RdrAll
	}
	if path != "/dev/null" && path != "" {
		c := w.newCall(nil, s, *around)
		c.Text = w.spelling(r)
		w.Judge.Redirect(c, path, op)
	}
	if op == syntax.RdrIn || op == syntax.RdrInOut {
		read(w.content(path, s))
		around.inputFile = path
		return ""
	}
	if !isOutput {
		return ""
	}
	around.toCaller = false
	return path
}

// content returns what reading a file would give.
func (w *walker) content(path string, s *state) facts.Stream {
	switch {
	case path == substitutedPipe:
		return w.lastPipe
	case len(w.Earlier.Downloaded) > 0 && slices.Contains(w.Earlier.Downloaded, facts.Real(facts.Abs(s.dir, path))):
		return facts.Text(argv.Downloaded)
	}
	return nil
}

func (w *walker) noteDownloads(files []string, content facts.Stream, s *state) {
	if !strings.HasPrefix(content.Read(false), argv.Downloaded) {
		return
	}
	for _, file := range files {
		if path := facts.Real(facts.Abs(s.dir, file)); path != argv.Unknown {
			w.Earlier.Downloaded = append(w.Earlier.Downloaded, path)
		}
	}
}

func (w *walker) hereDocument(r *syntax.Redirect, s *state) string {
	if r.Hdoc == nil {
		return ""
	}
	quoted := r.Word.Lit() == "" || strings.Contains(r.Word.Lit(), `\`)
	e := expansion{walker: w, state: s, whole: true}
	for _, part := range r.Hdoc.Parts {
		switch literal, ok := part.(*syntax.Lit); {
		case !ok:
			e.part(part, true)
		case quoted:
			e.add(showMarks(literal.Value), true)
		default:
			e.add(unescape(showMarks(literal.Value), "$`\\"), true)
		}
	}
	return string(e.text)
}

// spelling returns a node's source text.
func (w *walker) spelling(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(w.source))
	if r, ok := node.(*syntax.Redirect); ok {
		end = min(int(r.Word.End().Offset()), len(w.source))
	}
	return showMarks(w.source[min(int(node.Pos().Offset()), end):end])
}

// The parser refuses NUL, so marks cross it as a private-use character.
const hiddenMark = "\uf8f0"

func hideMarks(text string) string { return strings.ReplaceAll(text, "\x00", hiddenMark) }

func showMarks(text string) string { return strings.ReplaceAll(text, hiddenMark, "\x00") }
