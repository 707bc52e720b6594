#!/bin/bash
# Builds a wheel that holds the libraries which gflops links, with their licences, so that it needs
# only glibc, libgcc and zlib. To run it, install patchelf, and for the python3 on PATH pip,
# meson-python, auditwheel and wheel.
set -euo pipefail

if (($# < 1)) || [[ $1 == -* ]]; then
    echo "usage: tools/wheel.sh FOLDER [PIP-OPTION...]" >&2
    exit 2
fi
out=$1
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

python3 -m pip wheel --no-build-isolation --no-deps --wheel-dir "$scratch/built" "$@" \
    "$(realpath "$(dirname "$0")/..")"
# meson-python takes any binary for an extension module, but these suit every Python.
python3 -m wheel tags --remove --python-tag py3 --abi-tag none "$scratch"/built/*.whl
python3 -m auditwheel repair --wheel-dir "$scratch/repaired" "$scratch"/built/*.whl
python3 -m wheel unpack --dest "$scratch/unpacked" "$scratch"/repaired/*.whl
cd "$scratch"/unpacked/*
licences=$(echo ./*.dist-info)/licenses
mkdir -p "$licences"

# auditwheel has put a hash into each name: libdw-0.188.so is now libdw-0-1a2b3c4d.188.so.
for copy in gflops.libs/*; do
    name=$(basename "$copy" | sed -E 's/-[0-9a-f]{8}\./\./')
    if ! package=$(dpkg-query --search "*/$(uname -m)-linux-gnu/$name" | cut -d: -f1) ||
        ! cp "/usr/share/doc/$package/copyright" "$licences/$package"; then
        echo "wheel: cannot bundle $name, since no Debian package gives its licence" >&2
        exit 1
    fi
    # shellcheck disable=SC2016 # The fields are dpkg's.
    dpkg-query --show --showformat "$name"': apt-get source ${source:Package}=${source:Version}\n' \
        "$package" >>"$licences/SOURCES"
done
# Debian's files refer to these for the full texts.
grep -ohE '/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]' "$licences"/* | sort -u |
    xargs cp -t "$licences"

cd "$OLDPWD"
mkdir -p "$out"
python3 -m wheel pack --dest-dir "$out" "$scratch"/unpacked/*
