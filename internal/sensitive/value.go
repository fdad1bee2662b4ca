package sensitive

// Value is a secret whose text gsh knows, and masks in an agent's output.
type Value struct {
	// Name is what the agent sees in its place, usually the variable's.
	Name, Text string
}
