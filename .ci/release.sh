# shellcheck shell=bash
# Steps of .ci/run: what a user of a release relies on.

list_api() { CGO_ENABLED=0 GOFLAGS=-tags=$1 go run -C .ci/api . ../..; }

api() {
	local tags
	for tags in "" cuda; do
		list_api "$tags" >"$scratch/api.txt"
		diff -U0 .ci/api.txt "$scratch/api.txt" ||
			fail "with -tags '$tags', the API is not as recorded. Restore each line that is lost; record new ones with .ci/run record_api"
	done
	upgrade_steps
}

# A name that has left the API since the last release needs its step under one heading of the next
# release's changelog. A mention elsewhere would not do, since common names are in most releases.
upgrade_steps() {
	local release name heading="### Removed or changed"
	release=$(sed -nE 's/^## v[0-9.]+ \(([0-9a-f]{7,})\)$/\1/p' CHANGELOG.md | sed -n 1p)
	if ! git show "$release:.ci/api.txt" >"$scratch/released.txt"; then
		echo "this clone lacks the last release, $release, so lost names are not checked"
		return
	fi
	sed "/^## .*($release)/,\$d" CHANGELOG.md | sed -n "/^$heading\$/,/^#/p" >"$scratch/next.md"
	for name in $(api_names "$scratch/released.txt" | grep -vxFf <(api_names .ci/api.txt) | cut -f 1); do
		grep -qwF -- "$name" "$scratch/next.md" || fail "$name has changed or gone since $release, but CHANGELOG.md has no step for it under \"$heading\""
	done
}

# api_names puts each line's own name before it. What follows a flag's name is only its help.
api_names() {
	sed -nE 's/^(flag \S+ (\S+)).*/\2\t\1/p; s/^method \S+ (\w+).*/\1\t&/p; s/^(const|field|func|type|var) [[:alnum:].]*\.(\w+).*/\2\t&/p' "$1"
}

record_api() {
	list_api "" >"$scratch/api.txt"
	cp "$scratch/api.txt" .ci/api.txt
}

public_packages() { go list -f '{{if ne .Name "main"}}{{.ImportPath}}{{end}}' ./... | grep -vE '/internal(/|$)'; }

# installation uses the last commit as a user would, with no network.
installation() {
	local module version=v1.0.0-ci dependencies packages
	module=$(go list -m)
	mapfile -t packages < <(public_packages)
	go mod download
	dependencies=file://$(go env GOMODCACHE)/cache/download
	git clone -q --bare . "$scratch/repository"
	git -C "$scratch/repository" tag $version
	mkdir "$scratch/user"
	cd "$scratch/user"
	export GOMODCACHE=$scratch/modules GOBIN=$scratch/user GOFLAGS=-modcacherw GOSUMDB=off GIT_ALLOW_PROTOCOL=file

	echo "from a git URL"
	GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=url.file://$scratch/repository.insteadOf GIT_CONFIG_VALUE_0=https://$module \
		GONOPROXY=$module GOPROXY=$dependencies install_and_mine

	echo "from a module zip"
	mv "$GOMODCACHE/cache/download" "$scratch/proxy"
	rm -r "$GOMODCACHE" mine
	export GOPROXY=file://$scratch/proxy,$dependencies
	install_and_mine

	go mod init user
	go get "${packages[@]/%/@$version}"
	CGO_ENABLED=1 links statically "" "${families[@]#"$module"/}" stratum
	export CGO_ENABLED=0
	links statically cuda "${families[@]#"$module"/}" stratum
	links statically "" cuda
	links dynamically cuda cuda
	links dynamically "" opencl
	links dynamically "" sensor
}

install_and_mine() {
	go install "$module/examples/mine@$version"
	./mine -start 120000000 -count 2000000 | tee found
	grep -qx 'nonce *121087187' found || fail "that is not the nonce of block 32256"
}

# links checks how a program is linked that has the tags in $2 and imports the packages after them.
links() {
	local how=statically
	{
		echo "package main"
		printf "import _ \"$module/%s\"\n" "${@:3}"
		echo "func main() {}"
	} >main.go
	go build -tags "$2" -o program
	./program
	readelf -l program >segments
	! grep -q INTERP segments || how=dynamically
	echo "${*:3}, with -tags '$2': linked $how"
	[ $how = "$1" ] || fail "it should be linked $1"
}
