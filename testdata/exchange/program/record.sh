#!/bin/sh
# Usage: LIBS=<GOPATH that holds the libraries> [GO=go] record.sh OUT_DIR [--trial]
set -eu
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/src/example.com" "$scratch/bin"
cp -r "$here" "$scratch/src/example.com/exchange"
(
	cd "$scratch/src/example.com/exchange"
	GO111MODULE=off CGO_ENABLED=0 GOPATH="$scratch:${LIBS:?}" "${GO:-go}" build -trimpath -o "$scratch/bin/" ./cmd/...
)
python3 "$here/record.py" "$scratch/bin" "$@"
