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
    rules:
      # go doc shows a variable's type only if it is written.
      - {path: presets\.go, text: var-declaration}
formatters:
  enable: [gofmt]
