// Compilers and maths libraries tear themselves down at exit, and some at a fork, even under a
// thread that is inside them. So both wait for the calls that are marked here.
#pragma once

#include <atomic>
#include <cstdint>

#include "support/failure.hpp"

namespace anyfire::support {

/// Marks a call into a host library, which works on in a child and until the last exit handler.
class HostCall {
  public:
    HostCall();
    ~HostCall();
    HostCall(const HostCall&) = delete;
    HostCall& operator=(const HostCall&) = delete;
};

/// Call it after loading a library that has fork handlers, so that the wait comes before them.
void holdBackForks();

/// Marks a call into a device's compiler or library. Once exit has begun, it throws.
class VendorCall {
  public:
    /// One for each place that calls.
    using Count = std::atomic<uint64_t>;

    explicit VendorCall(Count& calls);
    ~VendorCall();
    VendorCall(const VendorCall&) = delete;
    VendorCall& operator=(const VendorCall&) = delete;

  private:
    Count& calls_;
};

/// Throws. Any thread but the exiting one first pauses, and so usually ends with the process.
[[noreturn]] void refuseAtExit();

/// Table slots made of functions that throw.
template <auto function, class... Arguments>
afp_result hostSlot(Arguments... arguments) {
    return guarded([&] {
        const HostCall call;
        function(arguments...);
    });
}

template <auto function, class... Arguments>
afp_result vendorSlot(Arguments... arguments) {
    static VendorCall::Count calls = 0;
    return guarded([&] {
        const VendorCall call(calls);
        function(arguments...);
    });
}

}  // namespace anyfire::support
