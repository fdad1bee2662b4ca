package policy

import "time"

// Verdict is what happens to a command. A lower value is stricter.
type Verdict int

// The verdicts. Deny is the zero value, so a forgotten assignment refuses.
const (
	Deny Verdict = iota
	Ask
	Allow
)

// String returns "deny", "ask" or "allow".
func (v Verdict) String() string { return [...]string{"deny", "ask", "allow"}[v] }

// Mode sets how much runs unasked.
type Mode string

// The modes.
const (
	Auto     Mode = "auto"      // run what the sandbox contains; ask before destructive things
	AskMode  Mode = "ask"       // only reading commands run unasked
	AskAll   Mode = "ask-all"   // nothing runs unasked
	ReadOnly Mode = "read-only" // nothing may be modified
)

// Rule gives a verdict to the commands that it matches.
type Rule struct {
	ID string
	// Command lists alternatives, each a program and its leading subcommand words.
	Command []string
	// Flags, when not empty, limits the rule to commands with one of them.
	Flags []string
	// Unless exempts commands with one of these flags.
	Unless          []string
	Action          Verdict
	Reason, Instead string
	// Match and NoMatch are examples.
	Match, NoMatch []string
	Grant          Grant
	// Origin is the file that the rule came from; empty for a built-in one.
	Origin string
}

// Grant is what a command and its children get beyond the defaults.
type Grant struct {
	Timeout time.Duration
	// Read and Write hold absolute paths. Network holds host patterns, and Env
	// the names of variables.
	Read, Write, Network, Env []string
	// Dirs holds folders that can be changed as the workspace can. Unlike Write,
	// it leaves the secrets in them hidden and their hooks protected.
	Dirs []string
	// Logins names the user's logins that the command may use through gsh, without
	// reading them: npm, npm-publish, pip, cargo, cargo-publish, gh, git, ssh and signing.
	Logins []string `json:",omitempty"`
	// NoSandbox runs the command on the host.
	NoSandbox bool
}

// Widens reports whether the grant needs more than the call's own sandbox.
func (g Grant) Widens() bool {
	return g.NoSandbox || len(g.Dirs)+len(g.Read)+len(g.Write)+len(g.Network)+len(g.Env)+len(g.Logins) > 0
}

// Settings is the part of the configuration that the policy obeys.
type Settings struct {
	Mode Mode
	// Rules are the configured rules, from every layer.
	Rules []Rule
	// Disabled lists the ids of built-in rules that are off. NoBuiltins turns
	// them all off.
	Disabled   []string
	NoBuiltins bool
	// AllowedHosts are the host patterns that every command may reach.
	AllowedHosts []string
	// MaxPrintSize is the largest file, in bytes, that may be printed straight
	// to the caller; 0 means any. RefuseBinary refuses printing binary files.
	MaxPrintSize int64
	RefuseBinary bool
	// Critical lists the patterns of files whose change draws a warning.
	Critical []string
	// WarnUncommitted warns before uncommitted changes that the session did not
	// make are overwritten.
	WarnUncommitted bool
}
