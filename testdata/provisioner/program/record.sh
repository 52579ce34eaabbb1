#!/bin/sh
# Builds the programs in a scratch folder and records every run.
# Usage: record.sh OUTPUT_FOLDER [--trial]
set -eu
here=$(cd "$(dirname "$0")" && pwd)
libs=${GO_LIBS:?set GO_LIBS to the src folder of the Debian Go libraries}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$here/go.mod" "$here/cmd" "$here/internal" "$scratch"

vendor() {
	module=$1
	shift
	mkdir -p "$scratch/vendor/$(dirname "$module")"
	cp -rL "$libs/$module" "$scratch/vendor/$module"
	echo "# $(grep -o "$module v.*" "$here/go.mod")"
	echo "## explicit; go 1.20"
	for package; do echo "$module$package"; done
}
mkdir "$scratch/vendor"
{
	vendor github.com/gorilla/websocket ""
	vendor golang.org/x/sync /errgroup /semaphore /singleflight
	vendor golang.org/x/time /rate
} >"$scratch/vendor/modules.txt"
(cd "$scratch" && CGO_ENABLED=0 go build -mod=vendor -trimpath -o bin/ ./cmd/...)
python3 "$here/record.py" "$scratch" "$@"
