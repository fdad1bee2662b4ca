// Package supervisor is the side of a call that stays outside the sandbox. It
// launches the shell, puts what the shell and its descendants are about to do to
// the decider, asks the person, keeps the deadline and writes the log.
//
// It is built in three layers, each of which holds the one before:
//
//	reporter   shows notes to the caller, and writes the log
//	referee    asks the decider and then the person, and words refusals
//	guard      launches a process, and serves its socket and its gate
//
// Each role of a process is a type on top of those:
//
//	oneCall          gsh -c, or a script; start with [Run]
//	interactive      a prompt, where each line is a call
//	rehearsal        gsh preview
//	warden           carries on for the jobs that outlive their call
//	grantedProgram   runs one program in a wider sandbox
//	launcher         gsh launch: guards an agent, and starts its calls
//	agentHook        judges an agent's own file tool, and needs no guard
package supervisor
