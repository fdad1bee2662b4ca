//go:build unix

package shell

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
	"gsh/internal/wire"
)

// IsSigner reports whether gsh's arguments are those that git gives gpg or ssh-keygen.
func IsSigner(args []string) bool {
	return len(args) > 1 && slices.Contains([]string{"-Y", "--status-fd=2", "--keyid-format=long"}, args[0])
}

// Signer stands in for those programs. The supervisor signs with the user's key,
// and anything else is left to the real program, in the sandbox.
func Signer(address string, args []string) int {
	status, err := sign(&client{address: address}, args)
	if err != nil && !errors.Is(err, errRefused) {
		fmt.Fprintf(os.Stderr, "gsh: cannot sign: %v\n", err)
	}
	if err != nil {
		return wire.StatusRefused
	}
	return status
}

func sign(c *client, args []string) (status int, err error) {
	request := &wire.Request{Kind: wire.Signer, Args: args, Env: os.Environ()}
	fileAfter := func(flag string) string {
		at := slices.Index(args[:len(args)-1], flag)
		if at < 0 {
			return ""
		}
		content, _ := fsys.Read(args[at+1], fsys.SmallFile) // a hidden key is known by its path
		return string(content)
	}
	// As holds the ssh key that git names, or the signature that it wants checked.
	request.As = cmp.Or(fileAfter("-f"), fileAfter("--verify"))
	reply, _, err := c.ask(request)
	if err != nil {
		return 0, err
	}
	if reply.Outcome == wire.Questioned {
		program, err := exec.LookPath(reply.Text)
		if err != nil {
			return 0, err
		}
		return 0, unix.Exec(program, append([]string{reply.Text}, args...), os.Environ())
	}
	// ssh-keygen is given a file, and gpg its input.
	var payload []byte
	buffer, isSSH := args[len(args)-1], args[0] == "-Y"
	if isSSH {
		payload, err = fsys.Read(buffer, fsys.SmallFile)
	} else {
		payload, err = fsys.ReadAll(os.Stdin, fsys.SmallFile)
	}
	if err != nil {
		return 0, err
	}
	request.Kind, request.Text = wire.Sign, string(payload)
	switch reply, _, err = c.ask(request); {
	case err != nil:
	case !isSSH:
		_, err = os.Stdout.WriteString(reply.Text)
	case reply.Status == 0:
		err = os.WriteFile(buffer+".sig", []byte(reply.Text), 0o600)
	}
	return reply.Status, err
}
