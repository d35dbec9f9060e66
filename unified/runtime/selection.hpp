// Which backend and device are active, and why.
#pragma once

#include "runtime/device.hpp"

namespace anyfire::runtime {

/// This thread's device, chosen and opened on first use. Fails with the reason if there is none.
Device& activeDevice();

/// The CPU plugin's device, which runs what another plugin declines.
Device& hostDevice();

/// Makes `device` this thread's active one for a scope, without recording a choice.
class DeviceScope {
  public:
    explicit DeviceScope(Device& device);
    ~DeviceScope();
    DeviceScope(const DeviceScope&) = delete;
    DeviceScope& operator=(const DeviceScope&) = delete;

  private:
    Device* previous_;
};

}  // namespace anyfire::runtime
