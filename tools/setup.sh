#!/bin/bash
# Installs the Debian packages that are missing from the named groups.
set -euo pipefail

usage="usage: tools/setup.sh [build|test|bench|ci|system]...
Each group includes those before it; the default is build."

# g++ brings gcc's OpenMP runtime with it. PAPI asks for libpfm in static links.
build=(gcc g++ meson ninja-build pkgconf libpapi-dev libunwind-dev libxxhash-dev libjansson-dev
    libhwloc-dev libpfm4-dev libdw-dev node-d3)
if [[ $(uname -m) == x86_64 ]]; then
    build+=(libzydis-dev)
fi
test=("${build[@]}" libcmocka-dev python3 clang libomp-dev locales libbenchmark-tools
    python3-scipy cmake man-db bash-completion zsh fish libeigen3-dev gfortran python3-numpy
    python3-pandas python3-greenlet binutils-aarch64-linux-gnu)
bench=("${test[@]}" libopenblas-dev libbenchmark-dev libfftw3-dev valgrind chromium)
# Each MPI is called by its own names, so it does not matter which of them mpirun and mpicc stand
# for. hpcc is linked with Open MPI.
bench+=(openmpi-bin libopenmpi-dev mpich libmpich-dev lammps linux-perf
    hpcc nodejs luajit default-jdk-headless)
if [[ $(uname -m) == x86_64 ]]; then
    bench+=(likwid)
fi
ci=("${bench[@]}" git libclang-rt-dev llvm clang-format clang-tidy shellcheck eslint
    node-typescript mypy)
if [[ $(uname -m) != aarch64 ]]; then
    ci+=(g++-aarch64-linux-gnu gfortran-aarch64-linux-gnu qemu-user)
fi

subprojects=$(dirname "$(dirname "$(readlink -f "$0")")")/subprojects

say() {
    printf 'setup: %s\n' "$*" >&2
}

# A copy for a foreign architecture does not count, nor does a package that only provides the name:
# LLVM's libunwind provides libunwind-dev, and is another library.
installed_packages() {
    dpkg-query --show --showformat '${db:Status-Status} ${Architecture} ${Package}\n' |
        awk -v native="$(dpkg --print-architecture)" \
            '$1 == "installed" && ($2 == native || $2 == "all") { print $3 }'
}

install_packages() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    if ((EUID != 0)); then
        command -v sudo >/dev/null || return 1
        apt=(sudo "${apt[@]}")
    fi
    # One unreachable third-party source must not stand in the way of Debian's own.
    "${apt[@]}" update || say "could not refresh every package list; trying with those at hand"
    "${apt[@]}" install --no-install-recommends --no-remove "$@" >/dev/null
}

# unpack FOLDER PATTERN PACKAGE...: copies the files that match out of packages that are not installed.
unpack() (
    folder=$1 pattern=$2
    shift 2
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch"
    # Private lists need no root, and serve where the system's are stale or were never fetched.
    mkdir -p lists/partial
    apt=(apt-get -qq -o Dir::State::lists="$scratch/lists" -o Dir::Cache="$scratch"
        -o APT::Sandbox::User="$(id -un)")
    "${apt[@]}" update || say "could not fetch every package list"
    "${apt[@]}" download "$@" || return
    for package in *.deb; do
        dpkg-deb --extract "$package" .
    done
    mkdir -p "$folder"
    find usr -type f -path "$pattern" -exec cp -t "$folder" {} +
)

# LLVM's libunwind-N-dev, which libc++-dev needs, conflicts with libunwind-dev, and apt would remove
# both. gflops only needs the headers, so they go where meson looks when pkg-config finds nothing.
unpack_libunwind_headers() {
    local project=$subprojects/libunwind
    if [[ -f $project/meson.build ]]; then
        return
    fi
    say "libunwind-dev conflicts with LLVM's libunwind; unpacking its headers into $project"
    unpack "$project/include" 'usr/include/*libunwind*.h' libunwind-dev
    cat >"$project/meson.build" <<'MESON'
project('libunwind')
headers = declare_dependency(compile_args: '-isystem' + meson.current_source_dir() / 'include')
meson.override_dependency('libunwind', headers)
MESON
}

# Installing these would start two servers that listen on every interface, now and at each boot.
# The tests start their own, so the programs are only unpacked.
unpack_prometheus() {
    local project=$subprojects/prometheus
    if [[ -x $project/promtool ]]; then
        return
    fi
    say "unpacking Prometheus and node_exporter into $project"
    unpack "$project" 'usr/bin/*' prometheus prometheus-node-exporter
}

wanted=()
for group in "${@:-build}"; do
    case $group in
    build) wanted+=("${build[@]}") ;;
    test) wanted+=("${test[@]}") ;;
    bench) wanted+=("${bench[@]}") ;;
    ci) wanted+=("${ci[@]}") ;;
    system) wanted+=("${ci[@]}" qemu-system-arm cpio e2fsprogs xz-utils) ;;
    -h | --help)
        echo "$usage"
        exit 0
        ;;
    *)
        say "unknown group '$group'"
        echo "$usage" >&2
        exit 2
        ;;
    esac
done
mapfile -t wanted < <(printf '%s\n' "${wanted[@]}" | sort -u)

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    say "no apt here; going on as if this system's equivalents of these are installed: ${wanted[*]}"
    exit 0
fi

installed=$(installed_packages)
if grep -qxE 'libunwind-[0-9]+-dev' <<<"$installed"; then
    wanted=("${wanted[@]/#libunwind-dev/libunwind8}")
    unpack_libunwind_headers
fi

if [[ " $* " == *" bench "* || " $* " == *" ci "* ]]; then
    unpack_prometheus || say "could not unpack them; their tests will skip"
fi

mapfile -t missing < <(printf '%s\n' "${wanted[@]}" | grep -vxF "$installed")
if ((${#missing[@]} == 0)); then
    exit 0
fi

say "installing ${missing[*]}"
if ! install_packages "${missing[@]}"; then
    say "could not install them; as root, run: apt-get install ${missing[*]}"
    exit 1
fi
