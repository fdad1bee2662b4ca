# The .deb. dist.sh fills dist/stage and sets the variables.
name: gsh
arch: ${DEB_ARCH}
platform: linux
version: ${DEB_VERSION}
version_schema: none
section: shells
priority: optional
maintainer: The gsh project
description: |-
  guarded shell for coding agents
  gsh runs an agent's bash commands after judging each one, in a sandbox and
  under a timeout. It logs them, and can undo what they changed.
recommends: [git]
contents:
  - {src: dist/stage/bin/gsh, dst: /usr/bin/gsh}
  - {src: dist/stage/share/man/man1/gsh.1.gz, dst: /usr/share/man/man1/gsh.1.gz}
  - {src: dist/stage/share/bash-completion/completions/gsh, dst: /usr/share/bash-completion/completions/gsh}
  - {src: dist/stage/share/zsh/site-functions/_gsh, dst: /usr/share/zsh/vendor-completions/_gsh}
  - {src: dist/stage/share/fish/vendor_completions.d/gsh.fish, dst: /usr/share/fish/vendor_completions.d/gsh.fish}
  - {src: dist/stage/share/gsh/apparmor/gsh, dst: /usr/share/gsh/apparmor/gsh}
  - {src: dist/stage/share/doc/gsh, dst: /usr/share/doc/gsh, type: tree}
scripts:
  postinstall: packaging/deb/postinst
  postremove: packaging/deb/postrm
