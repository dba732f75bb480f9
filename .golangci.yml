version: "2"
run:
  build-tags: [cuda]
linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
