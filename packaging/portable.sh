#!/usr/bin/env bash
# Builds the .tar.gz for old clusters, and checks its symbol versions. Needs micromamba, and the
# headers that `scripts/install-packages build` installs.
#
#   portable.sh [FOLDER]   default build-portable; CMAKE_BUILD_PARALLEL_LEVEL limits the jobs
set -euo pipefail
source=$(dirname "$(dirname "$(realpath "$0")")")
work=$(realpath -m "${1:-build-portable}")
export MAMBA_ROOT_PREFIX=$work/mamba

# Usage: provide NAME PACKAGE...
provide() {
    [[ -d $work/$1 ]] || micromamba create -y -p "$work/$1" --override-channels -c conda-forge "${@:2}"
}

# conda-forge has no sysroot between 2.17 and 2.28.
provide compiler gxx_linux-64=12 sysroot_linux-64=2.17
# The C++ runtime of Ubuntu 18.04 and RHEL 8, and the last oneTBB built for it.
provide runtime libstdcxx-ng=8.5 libgcc-ng=8.5
provide carried tbb-devel=2021.4 sleef=3.5.1 clblast=1.5.2 'libopenblas=0.3.28=pthreads*' libgfortran5=14
# For the check, which moves programs onto the old C library.
provide patchelf patchelf

# That file's one effect is to write the compiler's own folder into every RPATH.
rm -f "$work"/compiler/lib/gcc/*/*/specs
tools=$work/compiler/bin/$(uname -m)-conda-linux-gnu

# Header-only libraries come from this machine, after the sysroot's C library.
flags="-idirafter /usr/include"
# A process has one C++ runtime, the machine's. Only what the old one lacks is linked statically.
runtime="'$work/runtime/lib/libstdc++.so.6' '$work/runtime/lib/libgcc_s.so.1'"
runtime+=" -l:libstdc++.a -Wl,--exclude-libs,libstdc++.a -lgcc -pthread"

# FFTW is not carried, because its licence is the GPL.
optional="$work/carried/lib/libopenblas.so.0;$work/carried/lib/libclblast.so.1"
mkdir -p "$work/licenses"
cp -rT "$work/carried/share/licenses/libgfortran" "$work/licenses/libgfortran"
for package in tbb sleef clblast libopenblas; do
    cp -rT "$(find "$MAMBA_ROOT_PREFIX/pkgs" -path "*/$package-[0-9]*/info/licenses" -print -quit)" \
        "$work/licenses/$package"
done

cmake -S "$source" -B "$work/build" -G Ninja -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF \
    -DCMAKE_C_COMPILER="$tools-gcc" -DCMAKE_CXX_COMPILER="$tools-g++" \
    -DCMAKE_C_FLAGS="$flags" -DCMAKE_CXX_FLAGS="$flags" -DCMAKE_CXX_STANDARD_LIBRARIES="$runtime" \
    -DCMAKE_PREFIX_PATH="$work/carried" -DCMAKE_LIBRARY_ARCHITECTURE="$(cc -print-multiarch)" \
    -DCPACK_ANYFIRE_OPTIONAL_LIBRARIES="$optional" \
    -DCPACK_INSTALLED_DIRECTORIES="$work/licenses;share/doc/anyfire/carried"
cmake --build "$work/build"
rm -f "$work"/anyfire-*.tar.gz
cpack --config "$work/build/CPackConfig.cmake" -G TGZ -B "$work"
"$source/tests/packaging/check.sh" portable "$work"/anyfire-*.tar.gz "$work"
