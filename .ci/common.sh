# What the scripts in this folder share. Each of them reads this file first.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
export CARGO_TARGET_DIR=$target

# The commit of the last release.
release=408acc5

# A shallow clone may lack it.
has_release() { git cat-file -e "$release^{commit}" 2>/dev/null; }

# skip WHAT WHY: says so now, and leaves it for the last line of .ci/run.
skip() {
    echo "skipped $1: $2"
    [[ -z ${GDUMP_CI_SKIPPED:-} ]] || echo "$1 ($2)" >>"$GDUMP_CI_SKIPPED"
}

# need COMMAND:PACKAGE...: installs Debian's package of each command that is missing.
need() {
    local tool
    local -a missing=() as_root=()
    for tool; do
        PATH=$PATH:/usr/sbin command -v "${tool%%:*}" >/dev/null || missing+=("${tool##*:}")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# from_pypi FOLDER PACKAGE...: installs them in a new virtual environment.
from_pypi() {
    python3 -c 'import ensurepip' 2>/dev/null || need python3-venv:python3-venv
    python3 -m venv "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
}

# from_conda_forge FOLDER PACKAGE...
from_conda_forge() { micromamba create -y -q --override-channels -c conda-forge -p "$@"; }

# For builds that only have to compile and start, which is several times faster without optimisation.
build_cheaply() {
    export CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0
}

# need_package PACKAGE: like need, for a package that has no command.
need_package() { dpkg -s "$1" >/dev/null 2>&1 || need "no-such-command:$1"; }

# The modules whose ignored tests .ci/processes runs.
# shellcheck disable=SC2034
process_tests=(processes:: go_test:: live:: cores:: harm:: oracle:: proofs::)
