module github.com/powhash/powhash

go 1.23.0

require (
	github.com/ebitengine/purego v0.11.0-alpha.5
	github.com/google/go-cmp v0.6.0
	github.com/klauspost/cpuid/v2 v2.3.0
	golang.org/x/crypto v0.36.0
	golang.org/x/sys v0.31.0
	golang.org/x/term v0.30.0
	golang.org/x/text v0.23.0
	pgregory.net/rapid v1.1.0
)
