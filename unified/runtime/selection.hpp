// Which backend and device are active, and why.
#pragma once

#include <string_view>
#include <vector>

#include "runtime/device.hpp"

namespace anyfire::runtime {

struct Decision;

/// This thread's device, chosen and opened on first use. Fails with the reason if there is none.
Device& activeDevice();

/// What gave this thread its backend.
const Decision& activeDecision();

/// The CPU plugin's device, which runs what another plugin declines.
Device& hostDevice();

/// A device of the active backend, opened if need be. Fails with AF_ERR_ARG if there is no such.
Device& deviceAt(int index);

/// Of the active backend.
int deviceCount();

/// These change only this thread, and nothing if they fail. `choice` is as ANYFIRE_BACKEND.
void setBackend(af_backend backend);
void setBackend(std::string_view choice);
void setDevice(int index);
void pushBackend(std::string_view choice);
void popBackend();

void setDefaultBackend(std::string_view choice);
void setLinkedDefault(af_backend backend);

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
