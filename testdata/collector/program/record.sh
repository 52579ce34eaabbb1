#!/bin/sh
# Builds the programs, records every case and refreshes the counts of the labels.
# Usage: GO=go ./record.sh [--trial DIR]
set -eu
cd "$(dirname "$0")"
GO=${GO:-go}
export GO
CGO_ENABLED=0 "$GO" build -trimpath -o bin/ ./cmd/...
python3 -B record.py "$@"
if [ $# -eq 0 ]; then python3 ../../programs/recount.py ../dumps ../fresh; fi
