package prompt

import (
	"errors"
	"io"
	"strings"
	"testing"

	"gsh/completions"
	"gsh/internal/dev/ptytest"
	"gsh/internal/sys/term"
	"gsh/interp"
)

type entered struct {
	line string
	err  error
}

// begin returns once the editor has shown its prompt.
func begin(t *testing.T, r request) (*ptytest.Terminal, <-chan entered) {
	terminal := ptytest.Open(t)
	device, err := openTTY(int(terminal.TTY.Fd()), int(terminal.TTY.Fd()))
	if err != nil {
		t.Fatal(err)
	}
	if r.prompt = "ready> "; r.colours != nil {
		r.colours.wake = device.wake
	}
	result := make(chan entered, 1)
	go func() {
		line, err := (&editor{keys: keyReader{tty: device}}).read(r)
		result <- entered{line, err}
	}()
	terminal.Expect(r.prompt)
	return terminal, result
}

func TestKeys(t *testing.T) {
	const left, up, down = "\x1b[D", "\x1b[A", "\x1b[B"
	r := request{
		history: []string{"make test", "git status", "for x\ndo :; done", "make lint"},
		complete: func(before string) completions.Result {
			return completions.Result{Insert: "<" + before + ">"}
		},
	}
	for keys, want := range map[string]string{
		"ac" + left + "b":                  "abc",
		"b\x1b[1~a\x1b[4~c\x1bOH0\x1bOF1":  "0abc1",
		"one two\x1b[1;5Dx":                "one xtwo",
		"\x1b[3~ab\x01\x1b[3~":             "b",
		"a\x1ab":                           "ab",
		"日本é\x7f" + left + "語":             "日語本",
		"e\u0301\x7fx":                     "x",
		"a\xffb":                           "a\xffb",
		"a b/c d\x17\x17\x01\x19":          "b/c da ",
		"keep\x15\x1f":                     "keep",
		"ab\x14":                           "ba",
		"a\x16\x01":                        "a\x01",
		"x \x1b.":                          "x lint",
		"a\x1b\rb" + up + "c":              "ac\nb",
		"\x1b[200~a\rb\t\x03\x1b[201~":     "a\nb\t\x03",
		"a\x1b]11;rgb:0/0/0\a\x1b[?62;4cb": "ab",
		"ab" + left + "\t":                 "a<a>b",
		"\tx":                              "\tx",
		up + up + up:                       "git status",
		"new" + up + down:                  "new",
		"\x12make":                         "make lint",
		"\x12make\x12\x05!":                "make test!",
		"mine\x12git\x07":                  "mine",
		"\x12gitx\x7f":                     "git status",
	} {
		terminal, result := begin(t, r)
		terminal.Type(keys + "\r")
		if got := <-result; got.line != want || got.err != nil || !terminal.Cooked() {
			t.Errorf("%q: got %q, %v; want %q", keys, got.line, got.err, want)
		}
	}
}

func TestWaysOut(t *testing.T) {
	signalled := make(chan struct{})
	for _, test := range []struct {
		act  func(*ptytest.Terminal)
		want error
	}{
		{func(p *ptytest.Terminal) { p.Type("\x04") }, io.EOF},
		{func(p *ptytest.Terminal) { p.Type("abc\x03") }, interp.ErrInterrupted},
		{(*ptytest.Terminal).HangUp, io.EOF},
		{func(*ptytest.Terminal) { close(signalled) }, interp.ErrInterrupted},
	} {
		terminal, result := begin(t, request{signalled: signalled})
		test.act(terminal)
		if got := <-result; !errors.Is(got.err, test.want) {
			t.Errorf("got %v, want %v", got.err, test.want)
		}
	}
}

func TestWhatFollowsALineIsLeftForItsProgram(t *testing.T) {
	terminal, result := begin(t, request{})
	terminal.Type("cat\ranswer\r")
	<-result
	got := make([]byte, len("answer\n"))
	if _, err := io.ReadFull(terminal.TTY, got); err != nil || string(got) != "answer\n" {
		t.Errorf("the program read %q, %v", got, err)
	}
}

func TestADumbTerminalGetsNoEscapes(t *testing.T) {
	terminal, result := begin(t, request{dumb: true})
	terminal.Type("ac\x02b\x0c\r")
	terminal.Expect("\n")
	if got := <-result; got.line != "abc" || strings.Contains(terminal.Output(), "\x1b") {
		t.Errorf("read %q and wrote %q", got.line, terminal.Output())
	}
}

func TestTypingDoesNotWaitForTheColour(t *testing.T) {
	release := make(chan struct{})
	terminal, result := begin(t, request{colours: &colourist{judge: func(string) term.Style {
		<-release
		return term.Red
	}}})
	for _, key := range []string{"s", "u"} {
		terminal.Type(key)
		terminal.Expect(key)
	}
	close(release)
	terminal.Expect("\x1b[31msu\x1b[0m")
	terminal.Type("\r")
	<-result
}
