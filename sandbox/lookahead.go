package sandbox

// Lookahead holds what [Start] needs to know of the host, whatever the profile.
// Only [LookAhead] makes one. It serves one Start, which should follow soon.
type Lookahead struct {
	// identity is what a keeper must share with this process.
	identity func() string
	// socketTable is the kernel's list of the host's Unix sockets.
	socketTable func() []byte
}
