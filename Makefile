GO ?= go
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT ?= $(GO) run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

# Static, and a millisecond quicker to start than a cgo build.
export CGO_ENABLED := 0

.PHONY: build test lint bench clean

build:
	$(GO) build -trimpath -ldflags '-s -w -X gsh/internal/cli.version=$(VERSION)' -o bin/gsh ./cmd/gsh

# The scripts test a binary that they build, which Go's test cache cannot see.
test:
	$(GO) test -count=1 ./...

lint:
	@unformatted=$$(gofmt -s -l .); test -z "$$unformatted" || { echo "not formatted: $$unformatted"; exit 1; }
	$(GO) vet ./...
	$(GOLANGCI_LINT) run ./...

# SUITES picks some, as in `make bench SUITES=shell`.
bench: build
	$(GO) run ./internal/bench bin/gsh $(SUITES)

clean:
	rm -rf bin dist
