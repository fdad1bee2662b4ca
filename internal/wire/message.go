// Package wire carries requests from the confined side of a call to its
// supervisor, which trusts none of them.
//
// Both ends are the same build, so the encoding has no version.
package wire

import (
	"syscall"

	"gsh/internal/wire/codec"
)

// Kind says what a Request asks for.
type Kind uint8

// The requests. All but Attach and Signal get a Reply.
const (
	// Attach is the first message of a launched process. It carries the call
	// socket's listener and then, unless Text says why not, the gate's.
	Attach Kind = iota + 1
	// Hello asks for Reply.Watched, on behalf of a nested shell or a job.
	// Widened means that this is a launched agent's sandbox, where a shell makes a Call.
	Hello
	// Script judges the Text of a nested gsh -c as a whole.
	Script
	// Line starts a call for one interactive line, and Done ends it with Status.
	// The Status of a refusal, and of the reply to Done, is the line's status.
	Line
	Done
	// Explain judges Text with no effect.
	Explain
	// Status asks for the words that the prompt shows. Questioned means that
	// commands are not confined.
	Status
	// Recall asks for a person's history. Remember adds Text to it, and Forget
	// removes Text, or everything if that is empty.
	Recall
	Remember
	Forget
	// Review asks whether a shell in Dir, with so many Jobs and about
	// to run Text, needs a new sandbox. After Widened it sends its state as the Text
	// of a Move, and exits.
	Review
	Move
	// Command and Open judge a command and a file as they are about to be used.
	Command
	Open
	// Run starts a granted command outside the caller's sandbox, and Subcommand
	// one of gsh's own. Both carry the descriptors listed in Descriptors.
	Run
	Subcommand
	// Call runs a launched agent's shell outside its sandbox, and carries the same.
	Call
	// Signer asks who is to do what git wants of gpg or ssh-keygen, with Args and
	// Env. Questioned means the program in Reply.Text, and Allowed the supervisor.
	// Sign then has it done, on Text.
	Signer
	Sign
	// Signal passes Request.Signal to what Run, Subcommand or Call started.
	Signal
)

// Trait is one fact about a command.
type Trait uint8

// The traits.
const (
	ToCaller Trait = 1 << iota
	FromPipe
	Builtin
	Background
	Startup
	// Person says of a shell that a person types into it.
	Person
	// Source says of a file that the shell reads it to run it.
	Source
	// Terminal says of a Call that its stdin is to be its controlling terminal.
	Terminal
)

// Request is a message to the supervisor. Each Kind uses the fields it needs.
type Request struct {
	Kind   Kind
	Traits Trait
	// Text is shell source, or a command's here-document.
	Text, Path, Dir string
	// As is the name that exec -a gives a command.
	As        string
	Args, Env []string
	// Flags are those of an Open, and Umask that of a Run or a Subcommand.
	Flags, Umask int
	Status, Jobs int
	Signal       syscall.Signal
	Descriptors  []int
}

// Has reports whether the request has a trait.
func (r *Request) Has(trait Trait) bool { return r.Traits&trait != 0 }

// Fields implements codec.Message.
func (r *Request) Fields(c *codec.Codec) {
	codec.Integer(c, &r.Kind)
	codec.Integer(c, &r.Traits)
	codec.Integer(c, &r.Signal)
	c.Ints(&r.Flags, &r.Umask, &r.Status, &r.Jobs)
	c.Strings(&r.Text, &r.Path, &r.Dir, &r.As)
	c.Lists(&r.Args, &r.Env)
	codec.List(c, &r.Descriptors, codec.Integer)
}

// Outcome is the supervisor's answer.
type Outcome uint8

// The outcomes. Refused is the zero value, so a forgotten assignment refuses.
const (
	Refused Outcome = iota
	Allowed
	// Widened means that a Command must be started with Run, or that the Reply
	// to an Open carries the file.
	Widened
	// Questioned is how Explain says that a person would be asked.
	Questioned
	// Exited and Killed end a Run, with a Status or a Signal.
	Exited
	Killed
)

// Reply answers a Request.
type Reply struct {
	Outcome Outcome
	// Notice is for the asker to print, when the supervisor has no stderr.
	Notice string
	// Text is the source to run after hooks, or an explanation.
	Text   string
	Status int
	Signal syscall.Signal
	// Watched lists the builtins that the policy wants to see.
	Watched []string
	// Times says when each command of History was entered.
	History []string
	Times   []int64
	// Skipped marks a refusal in an agent's own text, which goes on without the command.
	Skipped bool
}

// Fields implements codec.Message.
func (r *Reply) Fields(c *codec.Codec) {
	codec.Integer(c, &r.Outcome)
	codec.Integer(c, &r.Status)
	codec.Integer(c, &r.Signal)
	c.Strings(&r.Notice, &r.Text)
	c.Lists(&r.Watched, &r.History)
	codec.List(c, &r.Times, codec.Integer)
	c.Bools(&r.Skipped)
}

// Start tells a launched shell to go ahead.
type Start struct {
	// Args is the shell's command line, and Command its -c text after hooks.
	Args    []string
	Command string
	Watched []string
	// Inherited lists the descriptors above 2 that the script may use.
	Inherited []int
	// Traits may be Person. Resume is the state from a Move.
	Traits Trait
	Resume string
}

// Fields implements codec.Message.
func (s *Start) Fields(c *codec.Codec) {
	codec.Integer(c, &s.Traits)
	c.Strings(&s.Command, &s.Resume)
	c.Lists(&s.Args, &s.Watched)
	codec.List(c, &s.Inherited, codec.Integer)
}
