# shellcheck shell=bash
# Steps of .ci/run: the oldest and the newest versions of Go and of the dependencies.

# in_oldest_go runs a command with the Go that go.mod asks for.
in_oldest_go() {
	[ -x "$tools/go1.23/bin/go" ] || fail "Go 1.23 is missing: run .ci/run install"
	GOROOT='' GOTOOLCHAIN=local PATH=$tools/go1.23/bin:$PATH "$@"
}

# The drivers are tested too, since purego depends on the runtime's internals.
version_tests() {
	go version
	short_tests "$(backends)" "$@"
	CGO_ENABLED=0 POWHASH_REQUIRE=opencl,nvrtc go test -vet off -tags cuda "$@" ./cuda ./opencl ./internal/{nvrtc,testing/toy}
}

oldest_go() { in_oldest_go version_tests; }

newest_modules() {
	local copy=$scratch/newest.mod modules module
	cp go.mod "$copy"
	cp go.sum "${copy%.mod}.sum"
	modules=$(go list -m -f '{{if not (or .Main .Indirect)}}{{.Path}}{{end}}' all)
	for module in $modules; do
		upgrade "$copy" "$module"
	done
	go mod tidy -modfile "$copy"
	grep -P '^\t' "$copy" | grep -vxFf go.mod || fail "no dependency was raised"
	version_tests -modfile "$copy"
}

# upgrade raises the module $2, in the file $1, to its newest release. If that needs
# a newer Go or cannot be had, it says so and tries the few before it.
upgrade() {
	local floor releases version
	floor=$(go list -m -f '{{.Version}}' "$2")
	releases=$(go list -m -versions "$2")
	releases=$(tr ' ' '\n' <<<"$releases $floor" | grep -E '^v[0-9.]+$' | sort -rV | sed "/^$floor$/,\$d; 6,\$d")
	[ -n "$releases" ] || return 0
	for version in $releases; do
		if GOTOOLCHAIN=local go get -modfile "$1" "$2@$version"; then
			return
		fi
	done
	fail "$2 cannot be raised above $floor"
}

# A module that imports every public package must keep its own versions.
importing() {
	local module checkout=$PWD packages
	module=$(go list -m)
	mapfile -t packages < <(public_packages)
	mkdir "$scratch/host"
	cd "$scratch/host"
	cat >go.mod <<-END
		module host

		go 1.23.0

		require (
		github.com/ebitengine/purego v0.10.2
		golang.org/x/crypto v0.36.0
		golang.org/x/sys v0.31.0
		golang.org/x/text v0.23.0
		)
	END
	{
		echo "package main"
		printf 'import _ "%s"\n' golang.org/x/{crypto/sha3,sys/cpu,text/width} "${packages[@]}"
		echo "func main() {}"
	} >main.go
	host_versions >before

	go mod edit -require "$module@v0.0.0" -replace "$module=$checkout"
	go get .
	go mod tidy
	host_versions | diff before - || fail "importing $module raises a host's versions"

	[[ $(go list -m github.com/ebitengine/purego) != *" v0.10."* ]] || fail "a host can choose purego v0.10, which crashes on arm64"

	export CGO_ENABLED=0
	in_oldest_go go run .
	in_oldest_go go run -tags cuda .
	echo "${#packages[@]} packages leave a host at $(host_versions | xargs)"
}

host_versions() { grep -oE '^(go|toolchain) .*|golang.org/x/(crypto|sys|text) \S+' go.mod; }

# A go line below 1.25 makes GOMAXPROCS ignore a container's CPU limit, unless a program opts in.
maxprocs() {
	go list -f '{{if eq .Name "main"}}{{.ImportPath}} {{.DefaultGODEBUG}}{{end}}' ./examples/... >"$scratch/defaults"
	! grep -E '(container|update)maxprocs=0' "$scratch/defaults" || fail "those programs need a copy of examples/mine/godebug.go"
}
