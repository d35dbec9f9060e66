#!/bin/bash
# Uses AnyFire as other projects do, from outside the checkout.
#
#   check.sh documented|moved_prefix|plugin_out_of_tree|deb|tarball BUILD_FOLDER
#   check.sh fetch_content BUILD_FOLDER [--build]   --build compiles all of AnyFire again
#   check.sh portable ARCHIVE FOLDER                what packaging/portable.sh made, and where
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
quietly() { "$@" > log 2>&1 || { tail -40 log; fail "$*"; }; }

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

# objdump refuses the files that are not ELF.
headers_of_unpacked() { find unpacked/{bin,lib} -type f -exec objdump -p {} + 2> /dev/null || true; }

unpack_tarball() {
    expect_small "$1"
    mkdir unpacked
    tar -xf "$1" -C unpacked --strip-components 1
    use_with_flags "$work/unpacked"
    expect "libtbb.* => $work/unpacked/" ldd unpacked/lib/anyfire/libafcpu.so
    if headers_of_unpacked | grep -E 'R(UN)?PATH.*[ :]/'; then
        fail "a file searches a folder of the machine that built it"
    fi
}

# Usage: expect_versions_up_to PREFIX VERSION
expect_versions_up_to() {
    local newest
    newest=$(headers_of_unpacked |
        sed -n "/Version References/,/^$/s/.* $1_\([0-9.]*\)$/\1/p" | sort -V | tail -1)
    [[ -n $newest ]] || fail "found no $1 version to check"
    printf '%s\n' "$newest" "$2" | sort -VC || fail "needs $1_$newest, which is newer than $2"
}

# Usage: sample PAGE LANGUAGE TEXT. Prints the page's code blocks that hold the text.
sample() {
    awk -v fence="\`\`\`$2" -v text="$3" '
        $0 == "```" && inside { if (index(block, text)) printf "%s", block; inside = 0 }
        inside { block = block $0 "\n" }
        $0 == fence { inside = 1; block = "" }' "$here/../../$1"
}

# The README's commands as typed, then the CMake project of docs/install.md.
documented() {
    export HOME=$work
    ln -s "$subject" build
    sample README.md cpp 'main(' > pi.cpp
    sample README.md sh 'pi.cpp' > commands.sh
    expect '^pi is about 3\.14' bash commands.sh

    sample docs/install.md cmake 'project(' > CMakeLists.txt
    quietly cmake -S . -B with_cmake -DCMAKE_PREFIX_PATH="$HOME/opt/anyfire"
    quietly cmake --build with_cmake
    expect '^pi is about 3\.14' with_cmake/pi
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

plugin_out_of_tree() {
    quietly cmake --install "$subject" --prefix prefix
    cp -r "$here/../../examples/plugin" .
    quietly cmake -S plugin -B build -DCMAKE_PREFIX_PATH="$work/prefix"
    quietly cmake --build build
    cp build/libafexample.so prefix/lib/anyfire
    use_with_flags "$work/prefix"
    expect '^16 45$' env ANYFIRE_BACKEND=example ./flags_cpu
}

deb() {
    hash dpkg-shlibdeps file 2> /dev/null || skip "dpkg-dev or file is not installed"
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

    # With the sysroot's C library and the old C++ runtime in place of this machine's.
    local old
    old=$(echo "$option"/compiler/*/sysroot/lib64)
    quietly "$option"/compiler/bin/*-gnu-gcc consumer/sum.c -Iunpacked/include -Lunpacked/lib \
        -Wl,-rpath-link,"$option/runtime/lib" -lafcpu -o on_old_system
    # Started by hand instead, that loader would run a program's constructors twice.
    quietly "$option/patchelf/bin/patchelf" --set-interpreter "$old"/ld-2.*.so \
        on_old_system unpacked/bin/anyfire unpacked/lib/anyfire/probe
    local with_old=(env LD_LIBRARY_PATH="$old:$option/runtime/lib:$work/unpacked/lib")
    expect '^1 45$' "${with_old[@]}" ./on_old_system
    quietly "${with_old[@]}" unpacked/bin/anyfire bench --quick --device cpu
    quietly "${with_old[@]}" unpacked/bin/anyfire why cpu
    ! grep probe-unavailable log || fail "the probe does not start on the old C library"
}

fetch_content() {
    local commit
    commit=$(git -C "$here" rev-parse HEAD) || skip "the sources are not a git checkout"
    quietly cmake -S consumer -B build -G Ninja -DGIT_TAG="$commit" \
        -DGIT_URL="file://$(git -C "$here" rev-parse --show-toplevel)"
    # Listed and not run, since even one of the consumer's objects waits for all of AnyFire.
    expect 'libafcpu\.so' ninja -C build -t commands with_af
    expect 'default_cpu\.o .*libaf\.so' ninja -C build -t commands with_afcpu
    if [[ $option == --build ]]; then
        quietly cmake --build build
        run_consumers
    fi
}

"$check"
echo "$check: passed"
