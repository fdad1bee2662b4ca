version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, revive, unconvert, wastedassign]
  settings:
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: indent-error-flow
        - name: superfluous-else
        - name: unreachable-code
  exclusions:
    presets: [std-error-handling]
    rules:
      # Closing a raw descriptor has no failure that a caller could act on.
      - linters: [errcheck]
        text: '`(unix|syscall)\.Close`'
      # Stat_t's fields are narrower on macOS.
      - linters: [unconvert]
        source: 'uint32\(stat\.Mode\)'
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  build-tags: [agents]
  allow-parallel-runners: true
