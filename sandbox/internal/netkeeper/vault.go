//go:build unix

package netkeeper

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"gsh/internal/network/credential"
	"gsh/internal/network/hostpattern"
	"gsh/internal/network/proxy"
	"gsh/internal/network/uplink"
)

// trusts holds a keeper's one certificate authority, made when a call first needs it.
type trusts struct {
	mu        sync.Mutex
	authority *credential.Authority
	// made has an entry for each set of roots that calls have brought.
	made map[string]*credential.Trust
}

func (t *trusts) with(dir string, roots []string) (trust *credential.Trust, err error) {
	key := dir
	for _, path := range roots {
		if info, err := os.Stat(path); err == nil {
			key += fmt.Sprint("\x00", path, info.ModTime().UnixNano())
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.authority == nil {
		authority, err := credential.NewAuthority()
		if err != nil {
			return nil, err
		}
		t.authority, t.made = authority, map[string]*credential.Trust{}
	}
	if t.made[key] == nil {
		t.made[key] = t.authority.NewTrust(dir, roots)
	}
	return t.made[key], t.made[key].Store()
}

// RemoveFiles is called when the keeper leaves.
func (n *Network) RemoveFiles() {
	n.trusts.mu.Lock()
	defer n.trusts.mu.Unlock()
	for _, trust := range n.trusts.made {
		trust.Remove()
	}
}

func (c *Call) openVault() (vault proxy.Vault, err error) {
	vault = proxy.Vault{Credentials: c.settings.Credentials, Value: c.valueOf, Withheld: func(w proxy.Withholding) {
		// The note must be out before the program fails.
		c.line.Ask(uplink.Message{Verb: uplink.Withheld, Withholding: w}, answerPatience)
	}}
	if slices.ContainsFunc(vault.Credentials, func(c credential.Credential) bool { return !c.Cleartext }) {
		if vault.Trust, err = c.network.trusts.with(c.settings.TrustDir, c.settings.Roots); err != nil {
			return vault, fmt.Errorf("cannot store the certificate that commands need for credentials: %w", err)
		}
		c.bundle = vault.Trust.Bundle
	}
	return vault, nil
}

// Bundle returns the file of roots that the call's commands must trust, or "".
func (c *Call) Bundle() string { return c.bundle }

const (
	// valuePatience is long, since a password manager may ask for a fingerprint.
	valuePatience = 70 * time.Second
	// reuseFor spares it the question at each call.
	reuseFor = 5 * time.Minute
)

// valueOf asks the supervisor once in a call.
func (c *Call) valueOf(wanted *credential.Credential, target hostpattern.Target) string {
	key, shared := wanted.Name, &c.network.values
	if wanted.Optional {
		key += "\x00" + target.String()
	}
	fetch, _ := c.values.LoadOrStore(key, sync.OnceValue(func() string {
		if value, known := shared.Load(wanted.Reuse); known {
			return value.(string)
		}
		ask := uplink.Message{Verb: uplink.Value, Withholding: proxy.Withholding{Name: wanted.Name, Host: target.String()}}
		answer, _ := c.line.Ask(ask, valuePatience)
		if answer.Text != "" && wanted.Reuse != "" {
			shared.Store(wanted.Reuse, answer.Text)
			time.AfterFunc(reuseFor, func() { shared.Delete(wanted.Reuse) })
		}
		return answer.Text
	}))
	return fetch.(func() string)()
}
