// Package relay stands between an agent and its command's output. It masks the
// secrets that gsh knows, cuts off a flood, and lets go of the caller's pipes
// when the call ends.
//
// [Start] gives the command pipes in place of the caller's descriptors. When the
// call ends, [Relay.Detach] returns those that jobs still hold, for [ToFile].
//
// Masking catches accidents: a program that encodes a value gets it through.
package relay
