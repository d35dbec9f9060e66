// Feeds the same damaged copies of the seeds on every run. Takes libFuzzer's -runs=N.
#include <algorithm>
#include <random>

#include "fuzzer.hpp"

namespace {

void damage(std::string& bytes, std::minstd_rand& random) {
    // Formats keep their headers at the start, so half of the damage goes there.
    const size_t reach = random() % 2 ? bytes.size() : std::min<size_t>(bytes.size(), 2048);
    const size_t place = random() % (reach + 1);
    const size_t length = 1 + random() % 8;
    switch (random() % 16) {
        case 0: bytes.resize(place); break;
        case 1: bytes.erase(place, length); break;
        case 2: bytes.insert(place, bytes.substr(random() % (reach + 1), length)); break;
        case 3:
        case 4: bytes.replace(place, length, length, '\xff'); break;
        case 5:
        case 6: bytes.replace(place, length, length, '\0'); break;
        default: bytes.replace(place, 1, 1, static_cast<char>(random()));
    }
}

}  // namespace

int main(int argc, char** argv) {
    long runs = 10000;
    if (argc > 1) {
        std::sscanf(argv[1], "-runs=%ld", &runs);
    }
    const std::vector<std::string> seeds = anyfire::fuzz::seeds();
    std::minstd_rand random(1);
    for (long run = 0; run < runs; ++run) {
        std::string bytes = seeds[run % seeds.size()];
        for (unsigned times = random() % 6; times > 0; --times) {
            damage(bytes, random);
        }
        // Of the exact size, so that a sanitizer sees a read past the end.
        const std::vector<char> exact(bytes.begin(), bytes.end());
        anyfire::fuzz::feed({exact.data(), exact.size()});
    }
    std::printf("%ld inputs passed\n", runs);
}
