#!/bin/bash
# Uses AnyFire as other projects do, from outside the checkout.
#
#   check.sh moved_prefix|deb|tarball BUILD_FOLDER
#   check.sh fetch_content BUILD_FOLDER [--build]   --build compiles all of AnyFire again
#   check.sh portable ARCHIVE                       for the archive from packaging/portable.sh
set -euo pipefail
here=$(dirname "$(realpath "$0")")
check=$1 subject=$(realpath "$2") option=${3:-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$here/consumer" .
unset ANYFIRE_BACKEND ANYFIRE_PLUGIN_PATH LD_LIBRARY_PATH

fail() { echo "FAILED: $*" >&2; exit 1; }
skip() { echo "Skipped: $*"; exit 77; }
quietly() { "$@" > log 2>&1 || { cat log; fail "$*"; }; }

# Usage: expect PATTERN COMMAND...
expect() {
    local output
    output=$("${@:2}" 2>&1) || true
    grep -qiE "$1" <<< "$output" || fail "${*:2} printed '$output', wanted '$1'"
}

expect_small() { (($(stat -c %s "$1") < 20000000)) || fail "$1 is over 20 MB"; }

# A linked default never falls back, so the program either runs on OpenCL or says why it cannot.
expect_opencl_default() {
    expect '^4 45$|opencl' "$1"
    expect '^1 45$' env ANYFIRE_BACKEND=cpu "$1"
}

run_consumers() {
    expect '^[124] 45$' build/with_af
    expect '^1 45$' build/with_afcpu
    expect_opencl_default build/with_afopencl
}

use_with_flags() {
    quietly cc consumer/sum.c -I"$1/include" -L"$1/lib" -Wl,-rpath,"$1/lib" -lafcpu -o flags_cpu
    expect '^1 45$' ./flags_cpu
    quietly cc consumer/sum.c -I"$1/include" -L"$1/lib" -Wl,-rpath,"$1/lib" -lafopencl -o flags_opencl
    expect_opencl_default ./flags_opencl
    expect 'cpu' "$1/bin/anyfire" why cpu
}

unpack_tarball() {
    expect_small "$1"
    mkdir unpacked
    tar -xf "$1" -C unpacked --strip-components 1
    use_with_flags "$work/unpacked"
    expect "libtbb.* => $work/unpacked/" ldd unpacked/lib/anyfire/libafcpu.so
}

# Usage: expect_versions_up_to PREFIX VERSION
expect_versions_up_to() {
    local newest
    newest=$(find unpacked/bin unpacked/lib -type f -exec objdump -p {} + 2> /dev/null |
        sed -n "/Version References/,/^$/s/.* $1_\([0-9.]*\)$/\1/p" | sort -V | tail -1) || true
    printf '%s\n' "$newest" "$2" | sort -VC || fail "needs $1_$newest, which is newer than $2"
}

moved_prefix() {
    quietly cmake --install "$subject" --prefix first
    mv first moved
    use_with_flags "$work/moved"

    read -ra flags < <(PKG_CONFIG_PATH=$work/moved/lib/pkgconfig pkg-config --cflags --libs anyfire)
    quietly cc consumer/sum.c "${flags[@]}" -o with_pkg_config
    expect '^[124] 45$' ./with_pkg_config

    mv moved "moved again é"
    quietly cmake -S consumer -B build -DCMAKE_PREFIX_PATH="$work/moved again é"
    quietly cmake --build build
    run_consumers
}

deb() {
    command -v dpkg-shlibdeps > /dev/null || skip "dpkg-dev is not installed"
    quietly cpack --config "$subject/CPackConfig.cmake" -G DEB -B .
    expect_small ./*.deb
    dpkg-deb --extract ./*.deb root
    local outside
    outside=$(find root ! -type d ! -path 'root/opt/anyfire/*')
    [[ $outside == root/usr/bin/anyfire ]] || fail "files outside /opt/anyfire: $outside"
    expect libtbb dpkg-deb --field ./*.deb Depends
    use_with_flags "$work/root/opt/anyfire"
}

tarball() {
    quietly cpack --config "$subject/CPackConfig.cmake" -G TGZ -B .
    unpack_tarball ./*.tar.gz
}

# The limits are those of Ubuntu 18.04, which has glibc 2.27.
portable() {
    unpack_tarball "$subject"
    expect_versions_up_to GLIBC 2.27
    expect_versions_up_to GLIBCXX 3.4.25
    expect_versions_up_to CXXABI 1.3.11
    expect_versions_up_to GCC 7.0.0
}

fetch_content() {
    local commit
    commit=$(git -C "$here" rev-parse HEAD) || skip "the sources are not a git checkout"
    quietly cmake -S consumer -B build -G Ninja -DGIT_TAG="$commit" \
        -DGIT_URL="file://$(git -C "$here" rev-parse --show-toplevel)"
    quietly cmake --build build --target CMakeFiles/with_afcpu.dir/sum.cpp.o
    if [[ $option == --build ]]; then
        quietly cmake --build build
        run_consumers
    fi
}

"$check"
echo "$check: passed"
