# shellcheck shell=sh disable=SC2034,SC2154 # the scripts that source this use and set the variables
# The source archive, for tests that start from what a user downloads.

project=$PWD
version=$(sed -n 's/^#define GSYS_VERSION_[A-Z]* \([0-9]*\)$/\1/p' include/gsys/core.h | paste -s -d .)
unset MAKEFLAGS MAKELEVEL

# Unpacks it in $scratch, and sets $unpacked.
unpack() {
    tar -xzf "$BUILD/gsys-$version.tar.gz" -C "$scratch"
    unpacked=$scratch/gsys-$version
}
