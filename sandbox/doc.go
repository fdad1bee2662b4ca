// Package sandbox starts a process that the operating system confines to a
// [Profile].
//
//	func main() {
//		if err := sandbox.Enter(); err != nil { ... }
//		...
//		process, err := sandbox.Start(profile, sandbox.Command{Args: args, Env: env, Files: files})
//		state, err := process.Wait()
//		process.Release()
//	}
//
// Calls with the same Profile.Home share one sandbox, so that a server started
// by one can be reached and ended by the next. A keeper process holds it. The
// keeper starts on first use, ends the processes of a caller that dies, and
// leaves when it is idle.
//
// It enforces the profile and nothing more. Reading is not restricted, apart from
// the hidden paths, and none is hidden unless the caller lists it: not even
// ~/.ssh. The caller also chooses the environment, protects the repository's
// hooks, keeps the time, and shows [Process.Gaps], which says what the backend
// could not enforce. No rule is applied, and nothing is logged or saved for undo.
package sandbox
