#include "common/type.hpp"

#include <algorithm>
#include <array>

#include "common/error.hpp"

namespace anyfire {

Type promote(Type left, Type right) {
    if (left == right) {
        return left;
    }
    if ((isComplex(left) || isComplex(right)) && (isDouble(left) || isDouble(right))) {
        return c64;
    }
    static constexpr std::array highestFirst{c64, c32, f64, f32, f16, u64, s64,
                                             u32, s32, u16, s16, u8,  s8,  b8};
    return *std::find_if(highestFirst.begin(), highestFirst.end(),
                         [&](Type type) { return type == left || type == right; });
}

std::string_view nameOf(Type type) {
    static constexpr std::array<std::string_view, AFP_TYPE_COUNT> names{
        "f32", "c32", "f64", "c64", "b8",  "s32", "u32",
        "u8",  "s64", "u64", "s16", "u16", "f16", "s8"};
    return names.at(type);
}

void requireValid(Type type) {
    if (static_cast<unsigned>(type) >= AFP_TYPE_COUNT) {
        badArgument(AF_ERR_TYPE, "type", static_cast<int>(type), "an af_dtype, 0 to 13");
    }
}

}  // namespace anyfire
