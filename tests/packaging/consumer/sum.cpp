// Prints the id of a global array's backend, and 0 + 1 + ... + 9.
#include <arrayfire.h>

#include <cstdio>

const af::array values = af::range(10);

int main() { std::printf("%d %g\n", af::getBackendId(values), af::sum<double>(values)); }
