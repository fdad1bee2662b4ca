package uplink

// Link is the supervisor's end. No call runs on Windows.
type Link struct{}
