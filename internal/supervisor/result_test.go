//go:build unix

package supervisor

import (
	"testing"

	"gsh/internal/dev/schema"
)

func TestResultSchema(t *testing.T) { schema.Check[resultReport](t, "The result of a call") }
