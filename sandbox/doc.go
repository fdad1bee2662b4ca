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
// Reading is not restricted, apart from the hidden paths.
package sandbox
