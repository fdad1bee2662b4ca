GO ?= go
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT ?= $(GO) run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

# Static, and a millisecond quicker to start than a cgo build.
export CGO_ENABLED := 0

.PHONY: build demo test race vulncheck lint bench kernels day agents clean

build:
	$(GO) build -trimpath -ldflags '-s -w -X gsh/internal/sys/release.version=$(VERSION)' -o bin/gsh ./cmd/gsh

demo: build
	bin/gsh -c 'echo "gsh runs bash $$BASH_VERSION"'
	@echo "bin/gsh -c 'sudo id'"; bin/gsh -c 'sudo id'; test $$? = 126

# The scripts test a binary that they build, which Go's test cache cannot see.
test:
	$(GO) test -count=1 -timeout 30m ./...

race:
	CGO_ENABLED=1 $(GO) test -race -count=1 -timeout 60m ./...

vulncheck:
	$(GO) run golang.org/x/vuln/cmd/govulncheck@v1.11.0 ./...

lint:
	@unformatted=$$(gofmt -s -l .); test -z "$$unformatted" || { echo "not formatted: $$unformatted"; exit 1; }
	$(GO) vet ./...
	GOOS=darwin GOARCH=arm64 $(GO) vet ./...
	GOOS=windows $(GO) vet ./cmd/gsh
	GOOS=linux GOARCH=arm64 $(GO) vet ./cmd/gsh
	$(GOLANGCI_LINT) run ./...

# SUITES picks some, as in `make bench SUITES=shell`.
bench: build
	$(GO) run ./internal/dev/bench bin/gsh $(SUITES)

# Boots Debian's own kernel under qemu, and runs the self-test and the core scripts in it. It downloads 70 MB once.
KERNELS ?= $(HOME)/.cache/gsh-kernels
kernels: build
	internal/dev/kernels/run bin/gsh '$(KERNELS)'

# Replays two working days under bash and under gsh: see docs/tools.md. It downloads the projects' dependencies.
DAY ?= $(HOME)/.cache/gsh-day
day: build
	$(GO) run ./internal/dev/day bin/gsh '$(DAY)'

# Drives the real agents, offline, against a scripted model. It needs Node.js, and downloads 1.4 GB once.
AGENTS ?= $(HOME)/.cache/gsh-agents
AGENT_PACKAGES := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 opencode-ai@1.19.5 @mariozechner/pi-coding-agent@0.73.1 \
	@qwen-code/qwen-code@0.15.10 @github/copilot@1.0.102
agents: build $(AGENTS)/node_modules
	AGENTS='$(AGENTS)' GSH='$(CURDIR)/bin/gsh' $(GO) test -count=1 -timeout 60m -tags agents -v ./internal/dev/agenttest

$(AGENTS)/node_modules:
	npm install --prefix '$(AGENTS)' --ignore-scripts --no-audit --no-fund $(AGENT_PACKAGES)

clean:
	rm -rf bin dist

include packaging/release.mk
