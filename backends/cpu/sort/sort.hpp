#pragma once

#include <anyfire/plugin.h>

namespace anyfire::cpu {

void sort(const afp_device& device, const afp_sort& request);

}  // namespace anyfire::cpu
