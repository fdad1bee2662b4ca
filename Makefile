GO ?= go
GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT ?= $(GO) run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

# Static, and a millisecond quicker to start than a cgo build.
export CGO_ENABLED := 0

.PHONY: build test lint clean

build:
	$(GO) build -trimpath -o bin/gsh ./cmd/gsh

test:
	$(GO) test ./...

lint:
	@unformatted=$$(gofmt -s -l .); test -z "$$unformatted" || { echo "not formatted: $$unformatted"; exit 1; }
	$(GO) vet ./...
	$(GOLANGCI_LINT) run ./...

clean:
	rm -rf bin dist
