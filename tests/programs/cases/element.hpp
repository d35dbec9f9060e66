// One element of any type, as the reference and the cases handle it.
#pragma once

#include <anyfire/plugin/base.h>

#include <string>

namespace anyfire::programs {

/// The element's bytes, and then zeros.
struct Element {
    uint64_t bits = 0;
    uint64_t high = 0;

    bool operator==(const Element&) const = default;
};

inline bool isFloat(afp_type type) { return type == AFP_F16 || type == AFP_F32 || type == AFP_F64; }
inline bool isComplex(afp_type type) { return type == AFP_C32 || type == AFP_C64; }

inline bool isSigned(afp_type type) {
    return type == AFP_B8 || type == AFP_S8 || type == AFP_S16 || type == AFP_S32 ||
           type == AFP_S64;
}

const char* nameOf(afp_type type);

/// Keeps as many low bits as the type has.
Element wrap(afp_type type, uint64_t bits);

/// An integer element, extended by its sign if it has one.
int64_t integerOf(afp_type type, Element element);

/// A real element's exact value.
long double numberOf(afp_type type, Element element);

/// Converts as AFP_CAST does from a float.
Element elementOf(afp_type type, long double number);

std::string describe(afp_type type, Element element);

}  // namespace anyfire::programs
