// The plugin under test, reached through its ABI alone.
#pragma once

#include <anyfire/plugin.h>

#include <optional>

#include "tests/programs/cases/case.hpp"

namespace anyfire::programs {

/// Opens the plugin's default device, or says why it cannot.
std::optional<std::string> openPlugin(const std::string& name);

const afp_plugin& plugin();
afp_device* device();
bool isCpuPlugin();

/// Throws with the plugin's own words.
void check(afp_result result);

/// Copies of buffers on the device.
class DeviceBuffers {
  public:
    explicit DeviceBuffers(std::vector<Buffer> buffers);
    DeviceBuffers(const DeviceBuffers&) = delete;
    ~DeviceBuffers();

    const std::vector<afp_pointer>& pointers() const { return pointers_; }
    const std::vector<Buffer>& download();

  private:
    std::vector<Buffer> buffers_;
    std::vector<afp_pointer> pointers_;
};

/// Prepares, launches and discards the case's program.
void launch(const Case& test, const std::vector<afp_pointer>& pointers);

/// The case's buffers after its program.
std::vector<Buffer> run(const Case& test);

}  // namespace anyfire::programs
