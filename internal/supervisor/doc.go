// Package supervisor is the side of a call that stays outside the sandbox. It
// launches the shell, judges what the shell and its descendants are about to
// do, asks the person, keeps the deadline and writes the log.
//
// Start with Run in supervisor.go. judge.go turns the policy's decisions into
// a yes or a no, requests.go answers the shell, and warden.go looks after the
// processes that outlive their call.
package supervisor
