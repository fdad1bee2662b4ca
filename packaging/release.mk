# Installing and releasing. Included by the Makefile.

PREFIX ?= /usr/local
NFPM ?= $(GO) run github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.45.0
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: install uninstall dist

# Under sudo it takes the binary that `make` left, since root rarely has Go on its PATH.
install: $(if $(and $(SUDO_USER),$(wildcard bin/gsh)),,build)
	packaging/install.sh bin/gsh "$(DESTDIR)$(PREFIX)"

uninstall:
	packaging/install.sh --remove "$(DESTDIR)$(PREFIX)"

dist: build
	GO='$(GO)' NFPM='$(NFPM)' packaging/dist.sh $(PLATFORMS)
