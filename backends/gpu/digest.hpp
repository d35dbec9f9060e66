#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace anyfire::gpu {

/// 128 bits of xxHash, which stand for the content that they were made from.
struct Digest {
    uint64_t low = 0;
    uint64_t high = 0;

    auto operator<=>(const Digest&) const = default;
};

Digest digestOf(std::string_view bytes);

template <class Plain>
std::string_view bytesOf(std::span<const Plain> items) {
    static_assert(std::has_unique_object_representations_v<Plain>, "padding would be hashed");
    return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

template <class Plain>
std::string_view bytesOfOne(const Plain& item) {
    return bytesOf(std::span<const Plain>(&item, 1));
}

}  // namespace anyfire::gpu
