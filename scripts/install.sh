#!/bin/sh
# Installs or uninstalls the headers, the libraries, and the pkg-config and CMake packages. Run by make.
# The packages find the other files relative to themselves, so the installed tree can be moved.
set -eu
action=$1 build=$2 version=$3 destdir=$4 prefix=$5 libdir=$6 pointer_size=$7 modules=$8
shift 8
major=${version%%.*}

prefix=$(realpath -ms -- "${prefix:-/}")
libdir=$(realpath -ms -- "$libdir")
libdir_to_prefix=$(realpath -ms --relative-to="$libdir" -- "$prefix")
headers=$destdir$prefix/include/gsys
libraries=$destdir$libdir

print_pkg_config() {
    cat <<END
libdir=\${pcfiledir}/..
prefix=\${libdir}/$(printf '%s\n' "$libdir_to_prefix" | sed 's/[ #"]/\\&/g')
includedir=\${prefix}/include

Name: $1
Version: $version
Cflags: -I\${includedir}
Libs: -L\${libdir} -l$1
END
    case $1 in
    gsys)
        echo 'Description: Deterministic, saveable game systems'
        echo 'Libs.private: -lm -ldl -pthread'
        ;;
    gsys-sqlite)
        echo 'Description: A chunk store for gsys, on SQLite and zstd'
        echo 'Requires: gsys'
        echo 'Requires.private: sqlite3 libzstd'
        ;;
    esac
}

fill_in() {
    path=$(printf '%s\n' "$libdir_to_prefix" | sed 's/[&|\\]/\\&/g')
    sed "s|@VERSION@|$version|g; s|@MAJOR@|$major|g; s|@POINTER_SIZE@|$pointer_size|; s|@MODULES@|$modules|
         s|@LIBDIR_TO_INCLUDEDIR@|$path/include|; s|@LIBDIR_TO_BINDIR@|$path/bin|" "$1"
}

install_all() {
    umask 022
    install -d "$headers" "$libraries/pkgconfig" "$libraries/cmake/gsys"
    install -m 644 include/gsys/* "$headers"
    for name in "$@"; do
        install -m 644 "$build/lib$name.a" "$libraries"
        install -m 755 "$build/lib$name.so.$version" "$libraries"
        ln -sf "lib$name.so.$version" "$libraries/lib$name.so.$major"
        ln -sf "lib$name.so.$version" "$libraries/lib$name.so"
        print_pkg_config "$name" >"$libraries/pkgconfig/$name.pc"
    done
    for file in gsys-config.cmake gsys-config-version.cmake; do
        fill_in "scripts/$file.in" >"$libraries/cmake/gsys/$file"
    done
    echo "Installed gsys $version in $destdir$prefix"
}

uninstall_all() {
    for header in include/gsys/*; do rm -f "$headers/${header##*/}"; done
    for name in gsys gsys-sqlite; do
        for ending in a so "so.$major" "so.$version"; do rm -f "$libraries/lib$name.$ending"; done
        rm -f "$libraries/pkgconfig/$name.pc"
    done
    rm -f "$libraries/cmake/gsys/gsys-config.cmake" "$libraries/cmake/gsys/gsys-config-version.cmake"
    rmdir "$headers" "$libraries/cmake/gsys" 2>/dev/null || true
    echo "Removed gsys $version from $destdir$prefix"
}

case $action in
install) install_all "$@" ;;
uninstall) uninstall_all ;;
esac

# The loader finds a library in a system folder only through its cache.
case $destdir:$libdir in
:/usr/*) if command -v ldconfig >/dev/null; then ldconfig || true; fi ;;
esac
