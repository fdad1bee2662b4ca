//go:build unix

package shell

import "gsh/internal/wire"

// onLine makes each line of an interactive shell a call of its own.
func (g *guard) onLine(source, dir string, env []string) (string, func(int), error) {
	reply, _, err := g.ask(&wire.Request{Kind: wire.Line, Text: source, Dir: dir, Env: env})
	if err != nil {
		return "", nil, err
	}
	return reply.Text, func(status int) {
		_, _, _ = g.ask(&wire.Request{Kind: wire.Done, Number: status}) // the line has run either way
	}, nil
}
