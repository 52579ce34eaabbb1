#!/bin/sh
# Build, record every case in parallel (about 16 minutes) and refresh the counts of the labels.
# With --trial, make a short recording under build/trial instead.
set -eu
cd "$(dirname "$0")"
CGO_ENABLED=0 "${GO:-go}" build -trimpath -buildvcs=false -o build/ ./cmd/...
out=..
[ "${1:-}" = --trial ] && out=build/trial
python3 record.py "$out" "$@"
[ "$out" != .. ] || python3 ../../programs/recount.py ../dumps ../fresh
