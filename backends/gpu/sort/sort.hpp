#pragma once

#include "gpu/context.hpp"

namespace anyfire::gpu {

/// afp_plugin::sort.
void sortColumns(Context& context, const afp_sort& request);

}  // namespace anyfire::gpu
