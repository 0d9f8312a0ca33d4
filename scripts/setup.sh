#!/bin/sh
# Installs the Debian packages that are missing, or names them where it cannot. Run by `make setup`.
# With no arguments: what the library, examples and tests need. Each group below adds to that.
set -eu

packages='gcc g++ libc6-dev binutils pkg-config libxxhash-dev libmimalloc2.0 libsqlite3-dev libzstd-dev
          libstb-dev libcmocka-dev locales python3'
conda_peers='libhwy=1.4 entt=3.16 mimalloc=3 croaring=4' # Debian's are older, and slower
with_peers=false with_node=false

for group in "$@"; do
    case $group in
    lint) packages="$packages clang clang-format clang-tidy shellcheck flake8 mypy lua-check eslint
                   node-typescript libsdl2-dev" ;;
    play) packages="$packages libsdl2-dev fonts-dejavu-core" ;;
    screens) packages="$packages libsdl2-dev fonts-dejavu-core xvfb xauth xdotool chromium" && with_node=true ;;
    hosts) packages="$packages love luajit lua-check mono-mcs mono-runtime libbox2d-dev" && with_peers=true ;;
    fuzz) packages="$packages clang libclang-rt-dev" ;;
    release) packages="$packages clang cmake git abigail-tools" ;;
    peers)
        packages="$packages libboost-dev libboost-context-dev libbox2d-dev libluajit-5.1-dev libtcod-dev"
        with_peers=true
        ;;
    cross)
        packages="$packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-arm-linux-gnueabihf libc6-dev-armhf-cross
                  qemu-user gcc-mingw-w64-x86-64-win32 wine clang lld llvm wasi-libc libclang-rt-dev-wasm32"
        with_node=true
        ;;
    *) echo "setup: there is no group '$group'" >&2 && exit 2 ;;
    esac
done
if "$with_node" && ! command -v node >/dev/null; then packages="$packages nodejs"; fi

is_installed() {
    dpkg-query -W -f '${Status}\n' "$1" 2>/dev/null | grep -q 'ok installed'
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

install_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian. Install your system's equivalents of:"
        # shellcheck disable=SC2086 # one word per package
        printf '  %s\n' $packages
        return
    fi
    missing=
    for package in $packages; do
        is_installed "$package" || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    if [ "$(id -u)" -ne 0 ] && ! command -v sudo >/dev/null; then
        echo "As root, run: apt-get install$missing" >&2
        exit 1
    fi
    echo "Installing$missing"
    as_root apt-get update -qq
    # mimalloc is optional, and its package is named for its version.
    apt-cache show libmimalloc2.0 >/dev/null 2>&1 || missing=$(echo "$missing" | sed 's/ libmimalloc2.0//')
    # shellcheck disable=SC2086 # one word per package
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
}

install_conda_peers() {
    if (cd "$PEERS" && ls include/hwy include/entt include/roaring lib/libmimalloc.so.3) >/dev/null 2>&1; then return; fi
    case $PEERS in /*) ;; *) PEERS=$PWD/$PEERS ;; esac
    for tool in micromamba mamba conda; do
        command -v "$tool" >/dev/null || continue
        echo "Installing $conda_peers in $PEERS"
        # shellcheck disable=SC2086 # one word per package
        "$tool" create -q -y -p "$PEERS" --override-channels -c conda-forge $conda_peers
        return
    done
    echo "The benchmarks and example hosts need $conda_peers from conda-forge. Install micromamba, and run this again." >&2
    exit 1
}

install_packages
if "$with_peers"; then install_conda_peers; fi
