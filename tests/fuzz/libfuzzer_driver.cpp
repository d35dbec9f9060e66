#include <cstdint>

#include "fuzzer.hpp"

extern "C" {

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    anyfire::fuzz::feed({reinterpret_cast<const char*>(data), size});
    return 0;
}

/// Now and then starts from a seed, so that no corpus has to be kept. Give -max_len=65536.
size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity, unsigned random) {
    static const std::vector<std::string> seeds = anyfire::fuzz::seeds();
    if (random % 64 == 0) {
        size = seeds[random / 64 % seeds.size()].copy(reinterpret_cast<char*>(data), capacity);
    }
    return LLVMFuzzerMutate(data, size, capacity);
}
}
