//go:build unix

package sandbox

// network is the keeper's end of a closed network.
type network struct{}

// startNetwork runs once in the keeper. socket makes a descriptor in the
// network that commands see.
func startNetwork(Network, Backend, func(family, kind int) (int, error)) (*network, error) {
	return &network{}, nil
}

// networkCall is one call's use of the network.
type networkCall struct{}

// open starts a call that may also reach hosts.
func (*network) open([]string, func(Blocked)) (*networkCall, error) { return &networkCall{}, nil }

// address is passed to the caller, as launch.networkAddress.
func (*networkCall) address() string { return "" }

func (*networkCall) allow([]string) {}

// detach is called when the caller has gone. Nothing may be reported after it returns.
func (*networkCall) detach() {}

// close is called when the call's last job has ended.
func (*networkCall) close() {}

// pointAtProxy runs in the caller, before a launch with a closed network.
func pointAtProxy(*launch) {}
