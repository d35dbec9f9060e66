// BLAS and LAPACK are called by their Fortran names, which every implementation has.
#pragma once

#include <cstddef>
#include <string_view>

#include "support/math_calls.hpp"

namespace anyfire::cpu {

// Fortran takes every argument by address, and then the length of each string.
using Letter = const char&;
using Count = const int&;
using In = const void*;
using Out = void*;
using LetterLength = size_t;

template <class Signature>
class FortranRoutine : public support::ForEachType<Signature*> {
  public:
    FortranRoutine(const support::Library& library, std::string_view stem,
                   std::string_view complexStem = {})
        : support::ForEachType<Signature*>(library, "", "scdz", stem, complexStem) {}
};

}  // namespace anyfire::cpu
