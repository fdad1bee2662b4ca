package approval

import (
	"testing"
	"time"

	"gsh/internal/dev/ptytest"
)

func prompt(s *Store, terminal *ptytest.Terminal, r Request) <-chan Answer {
	answers := make(chan Answer, 1)
	go func() { answers <- get(Open(s.user).Prompt(terminal.TTY, r)) }()
	return answers
}

func TestPromptKeys(t *testing.T) {
	for _, test := range []struct {
		keys     []string
		approved bool
		scope    Scope
		say      string
	}{
		{[]string{"y"}, true, Once, ""},
		{[]string{"S"}, true, Session, ""},
		{[]string{"p"}, true, Project, ""},
		{[]string{"a"}, true, Always, ""},
		{[]string{"n"}, false, "", ""},
		{[]string{Interrupt}, false, "", ""},
		{[]string{"\x1b[A", "always yes", "\r", "n"}, false, "", ""},
		{[]string{"m", "say yesé\x7f\r"}, false, "", "say yes"},
	} {
		s, terminal := newStore(t), ptytest.Open(t)
		terminal.Type("y\n")
		terminal.Expect("y")
		answers := prompt(s, terminal, request("deploy"))
		terminal.Expect("/project", "deploy", "it is a test (rule test)", "any `deploy ...` may run", "[p]roject", "[m]essage")
		for _, keys := range test.keys {
			terminal.Type(keys)
			time.Sleep(30 * time.Millisecond)
			if keys == "m" {
				terminal.Expect("Tell the agent")
			}
		}
		answer := <-answers
		if scope := get(s.List())[0].Scope; answer.Approved != test.approved || answer.Say != test.say || answer.Waiting || scope != test.scope || !terminal.Cooked() {
			t.Errorf("%q: got %+v, scope %q, terminal restored: %v", test.keys, answer, scope, terminal.Cooked())
		}
	}
}

func TestPromptsTakeTurnsAndYieldToAnotherAnswer(t *testing.T) {
	s, terminal := newStore(t), ptytest.Open(t)
	first := prompt(s, terminal, request("first"))
	terminal.Expect("first", "[m]essage")
	second := prompt(s, terminal, request("second"))
	time.Sleep(50 * time.Millisecond)
	waiting := get(s.Waiting())
	expect(t, len(waiting) == 1, "one prompt at a time")
	get(s.Approve(waiting[0].ID, Once, "elsewhere"))
	expect(t, (<-first).By == "elsewhere", "an answer from elsewhere ends the prompt")

	terminal.Expect("second", "[m]essage")
	terminal.HangUp()
	expect(t, !(<-second).Approved, "a closed terminal is a no")
}
