#!/bin/sh
# Installs the headers, libraries and pkg-config files. Run by `make install`.
set -eu
build=$1 version=$2 destdir=$3 prefix=$4 libdir=$5
shift 5

# pkg-config files need whole paths, with their spaces escaped.
absolute() {
    case $1 in
    /* | '') printf '%s\n' "$1" ;;
    *) printf '%s\n' "$PWD/$1" ;;
    esac
}
escaped() {
    printf '%s\n' "$1" | sed 's/[ #"]/\\&/g'
}
prefix=$(absolute "$prefix")
libdir=$(absolute "$libdir")

describe() {
    printf 'prefix=%s\n' "$(escaped "$prefix")"
    case $libdir in
    "$prefix"/*) printf 'libdir=%s\n' "\${prefix}$(escaped "${libdir#"$prefix"}")" ;;
    *) printf 'libdir=%s\n' "$(escaped "$libdir")" ;;
    esac
    cat <<END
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

install -d "$destdir$prefix/include/gsys" "$destdir$libdir/pkgconfig"
install -m 644 include/gsys/* "$destdir$prefix/include/gsys"
for name in "$@"; do
    install -m 644 "$build/lib$name.a" "$destdir$libdir"
    install -m 755 "$build/lib$name.so.$version" "$destdir$libdir"
    ln -sf "lib$name.so.$version" "$destdir$libdir/lib$name.so.${version%%.*}"
    ln -sf "lib$name.so.$version" "$destdir$libdir/lib$name.so"
    describe "$name" >"$destdir$libdir/pkgconfig/$name.pc"
    chmod 644 "$destdir$libdir/pkgconfig/$name.pc"
done

# The loader finds a library in a system folder only through its cache.
case $destdir:$libdir in
:/usr/*) if command -v ldconfig >/dev/null; then ldconfig || true; fi ;;
esac
echo "Installed gsys $version in $destdir$prefix"
