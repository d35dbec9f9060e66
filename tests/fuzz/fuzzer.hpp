// What each *_fuzzer.cpp defines.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

namespace anyfire::fuzz {

/// Good inputs, from which the others are made.
std::vector<std::string> seeds();

/// Must neither crash nor throw, whatever the bytes.
void feed(std::string_view bytes);

inline void require(bool condition, const char* claim) {
    if (!condition) {
        std::fprintf(stderr, "It is not so that %s\n", claim);
        std::abort();
    }
}

}  // namespace anyfire::fuzz
