#include "cpu/floating_point.hpp"

#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace anyfire::cpu {
namespace {

/// Reading one register is far quicker than fegetenv.
bool isKnownToBeDefault() {
#ifdef __x86_64__
    return (_mm_getcsr() & ~_MM_EXCEPT_MASK) == _MM_MASK_MASK;
#elif defined(__aarch64__)
    uint64_t control = 0;
    asm volatile("mrs %0, fpcr" : "=r"(control));
    return control == 0;
#else
    return false;
#endif
}

}  // namespace

DefaultFloatingPoint::DefaultFloatingPoint() {
    if (!isKnownToBeDefault()) {
        std::fegetenv(&callers_.emplace());
        std::fesetenv(FE_DFL_ENV);
    }
}

DefaultFloatingPoint::~DefaultFloatingPoint() {
    if (callers_) {
        std::fesetenv(&*callers_);
    }
}

}  // namespace anyfire::cpu
