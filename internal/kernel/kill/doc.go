// Package kill keeps a call's signals inside its sandbox.
//
// A command stays in its caller's process group, so that Ctrl-C and an agent's
// killpg reach it as they would under bash. A signal to that group crosses every
// namespace, so the gate traps it and the supervisor delivers it to the sandbox's
// processes alone. Its arguments are numbers, which cannot change after the gate has read them.
package kill
