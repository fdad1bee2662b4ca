package watch

import (
	"testing"

	"gsh/internal/dev/schema"
)

func TestSchema(t *testing.T) { schema.Check[event](t, "`gsh watch`") }
