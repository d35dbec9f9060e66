// What a GPU plugin calls to fill its table. Everything here throws support::Failure.
#pragma once

#include "gpu/device.hpp"

namespace anyfire::gpu {

class Context;

/// Runs programs on one device, which must outlive it. Making one touches neither disk nor driver.
class Engine {
  public:
    explicit Engine(Device& device);
    ~Engine();

    bool accepts(const afp_program& program) const;
    afp_prepared* prepare(const afp_program& program);
    void sort(const afp_sort& request);

    /// The compiled form of `source`: from memory, else from disk, else from the compiler.
    std::shared_ptr<Kernel> kernel(const std::string& source, const char* entry);

  private:
    std::unique_ptr<Context> context_;
};

void launch(afp_prepared& prepared, const afp_arguments& arguments);
void discard(afp_prepared* prepared) noexcept;

}  // namespace anyfire::gpu
