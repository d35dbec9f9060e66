#pragma once

#include <cfenv>
#include <optional>

namespace anyfire::cpu {

/// While it lasts, this thread rounds to nearest, keeps subnormals and traps nothing. The kernels
/// rely on all three: their spare lanes hold anything. LAPACK divides by zero on purpose.
class DefaultFloatingPoint {
  public:
    DefaultFloatingPoint();
    DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
    ~DefaultFloatingPoint();

  private:
    /// Empty if it was the default already.
    std::optional<std::fenv_t> callers_;
};

}  // namespace anyfire::cpu
