//go:build unix

package supervisor

import (
	"gsh/internal/profile"
	"gsh/internal/sensitive"
)

// secretValues returns every secret whose text gsh knows. It runs beside each
// agent's call, in a goroutine of its own.
func (g *guard) secretValues() []sensitive.Value {
	return append(profile.SecretValues(g.here.ProfileInput()), g.credentialValues()...)
}
