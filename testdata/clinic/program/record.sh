#!/bin/sh
# Usage: record.sh OUT [--trial]. GO names the go command; LIBS is the GOPATH that holds the libraries.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
mkdir -p "$build/src/example.com"
cp -r "$here" "$build/src/example.com/clinic"
CC="${CC:-gcc}" CGO_ENABLED=1 GO111MODULE=off GOPATH="$build:${LIBS:?set LIBS to the GOPATH of the libraries}" GOBIN="$build/bin" \
    "${GO:-go}" install -trimpath -tags libsqlite3 -gcflags='example.com/clinic/...=-lang=go1.26' example.com/clinic/cmd/...
python3 "$here/record.py" "$build" "$@"
