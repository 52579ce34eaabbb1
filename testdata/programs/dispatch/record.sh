#!/usr/bin/env bash
# Records testdata/dispatch again, all cases at once, in about 15 minutes.
# GO names Go 1.26 and OLD_GO names Go 1.19.
set -euo pipefail
cd "$(dirname "$0")"
export CGO_ENABLED=0 GOTOOLCHAIN=local
out=../../dispatch
work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$work"' EXIT

"${GO:-go}" build -trimpath -buildvcs=false -o "$work/new/" ./cmd/...
"${OLD_GO:?name a Go 1.19 binary}" build -trimpath -buildvcs=false -o "$work/old/" ./cmd/dispatchd

mkfifo "$work/addresses"
"$work/new/peer" >"$work/addresses" &
read -r peer <"$work/addresses"

declare -A admins
while read -r name toolchain shape; do
  mkfifo "$work/$name"
  FAULT=$name "$work/$toolchain/dispatchd" -peer "$peer" >"$work/$name" &
  read -r protocol admin <"$work/$name"
  "$work/new/loadgen" -protocol "$protocol" -admin "$admin" -shape "$shape" &
  admins[$name]=$admin
done <<'CASES'
evict-against-renew new steady
replica-ack-lost old steady
read-lock-upgrade new steady
panic-skips-unlock old steady
once-reentered new steady
last-stage-exited new steady
slots-unreleased new busy
credits-lost old steady
batch-overcounted old steady
executor-no-deadline new steady
hedge-losers old busy
writer-orphaned new steady
relay-outlives-request new steady
claim-never-released new steady
healthy-steady new steady
healthy-busy new busy
healthy-busy-old old busy
healthy-ramp new ramp
CASES

SECONDS=0
for minute in 04 09 14; do
  sleep $((10#$minute * 60 - SECONDS))
  for name in "${!admins[@]}"; do
    curl -fsS --noproxy 127.0.0.1 "http://${admins[$name]}/debug/pprof/goroutine?debug=2" |
      gzip -9n >"$out/$name.${minute}m.txt.gz"
  done
done
../recount.py "$out"
