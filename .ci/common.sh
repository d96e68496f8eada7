# shellcheck shell=bash
# Sourced by the scripts of this folder: moves to the checkout and makes a scratch folder.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PIP_DISABLE_PIP_VERSION_CHECK=1
if [ -d ../shared ]; then
    PYHYPEROPT_SHARED=$(cd ../shared && pwd)
    export PYHYPEROPT_SHARED
fi

step() { printf '\n== %s (at %d s)\n' "$*" "$SECONDS"; }

# Installs those of the Debian packages that are missing.
need() {
    local package missing=() as_root=()
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y \
        --no-install-recommends "${missing[@]}"
}

# c_make NAME ARGUMENTS...: runs csrc/Makefile in a build folder of its own, warnings as errors.
c_make() { make -s -C csrc -j"$(nproc)" BUILD="$scratch/$1" WERROR=1 "${@:2}"; }

# The widest kernels must be tested on machines that lack their instructions, too.
# shellcheck disable=SC2034
emulate_avx512=$(grep -qw avx2 /proc/cpuinfo && ! grep -qw avx512bw /proc/cpuinfo && echo 1 || true)

# requirements GROUP...: from pyproject.toml, one a line. A group is "dependencies" or an extra.
requirements() {
    python3 - "$@" <<'PYTHON' | grep -v '^pyhyperopt'
import sys, tomllib
project = tomllib.load(open("pyproject.toml", "rb"))["project"]
for group in sys.argv[1:]:
    print(*(project | project["optional-dependencies"])[group], sep="\n")
PYTHON
}
