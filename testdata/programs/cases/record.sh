#!/usr/bin/env bash
# Records testdata/cases again, all at once, in about 13 minutes: record.sh [NAME...]
#
# GO names Go 1.26. GOCODE is a GOPATH with Debian 13's golang-k8s-client-go-dev (0.32),
# golang-google-grpc-dev (1.64) and golang-golang-x-sync-dev. Debian 12 has no client-go;
# there, unpack those packages and their dependencies with dpkg-deb -x.
set -euo pipefail
cd "$(dirname "$0")"
export CGO_ENABLED=0 GOTOOLCHAIN=local
go=${GO:-go}
out=$(realpath ../../cases)
wanted=" $* "
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

build() {
  "$go" build -trimpath -buildvcs=false -o "$work/cases" .
  GOEXPERIMENT=goroutineleakprofile "$go" build -trimpath -buildvcs=false -o "$work/leakprofile" .
  mkdir -p "$work/src/example.com"
  cp -r ../cases ../kubecases "$work/src/example.com"
  GO111MODULE=off GOPATH=$work:${GOCODE:-/usr/share/gocode} \
    "$go" build -trimpath -o "$work/kubecases" example.com/kubecases
}

# record PROGRAM NAME VARIANT STEM
record() (
  mkdir "$work/$4.run"
  cd "$work/$4.run"
  mkfifo console # A standard input that stays open and silent.
  "$work/$1" "$2" "$3" <>console 2>stderr.txt || true
  if [[ ! -s debug2.txt ]]; then
    echo "$4 failed: $(tail -n 5 stderr.txt)" >&2
    return 1
  fi
  gzip -9n <debug2.txt >"$out/$4.txt.gz"
  if [[ -s debug1.txt ]]; then
    gzip -9n <debug1.txt >"$out/$4.debug1.txt.gz"
    gzip -9n <stderr.txt >"$out/$4.sigquit.txt.gz"
  fi
)

build
runs=()
for program in cases kubecases; do
  for name in $("$work/$program" list); do
    [[ $# == 0 || $wanted == *" $name "* ]] || continue
    binary=$program
    [[ $name != runtime-leak ]] || binary=leakprofile
    record "$binary" "$name" fault "$name" &
    runs+=($!)
    record "$binary" "$name" healthy "$name.healthy" &
    runs+=($!)
    sleep 0.5 # Keeps the final bursts from competing for the processors.
  done
done

failed=0
for run in "${runs[@]}"; do
  wait "$run" || failed=1
done
((failed == 0)) && ../recount.py "$out"
