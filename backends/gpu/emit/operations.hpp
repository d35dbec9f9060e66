// Expressions on single elements. Each defines the helpers that it needs.
#pragma once

#include <span>

#include "gpu/emit/source.hpp"

namespace anyfire::gpu {

/// A row of the op table, on operands of `type`.
std::string apply(Source& source, afp_op operation, afp_type type,
                  std::span<const std::string> operands);

std::string cast(Source& source, const std::string& value, afp_type from, afp_type to);
std::string bitcast(Source& source, const std::string& value, afp_type from, afp_type to);
std::string zero(Source& source, afp_type type);

/// A uint4 of Philox4x32-10 bits.
std::string philox(Source& source, const std::string& key, const std::string& counter);

/// Value number `place` of those bits, as `type`.
std::string pickRandom(Source& source, afp_type type, const std::string& bits,
                       const std::string& place);

}  // namespace anyfire::gpu
