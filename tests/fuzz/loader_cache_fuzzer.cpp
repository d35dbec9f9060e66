#include "fuzzer.hpp"
#include "system/library_search.hpp"

namespace anyfire::fuzz {

std::vector<std::string> seeds() {
    // A header of 48 bytes, one entry of 24, then its path.
    std::string cache = "glibc-ld.so.cache1.1";
    cache.resize(72);
    cache[20] = 1;
    cache[56] = 72;
    cache += "/usr/lib/libcuda.so.1";
    require(system::parseLoaderCache(cache) == system::Strings{"/usr/lib/libcuda.so.1"},
            "the seed is read rightly");
    return {cache};
}

void feed(std::string_view bytes) {
    for (const std::string& path : system::parseLoaderCache(bytes)) {
        require(path.starts_with('/'), "every path is absolute");
    }
}

}  // namespace anyfire::fuzz
