// An af_array is not an address but a tag, a slot's number and that slot's generation. So null,
// released and foreign handles are told apart without reading through them.
#pragma once

#include <af/defines.h>

#include <functional>
#include <string_view>

#include "api/reference.hpp"

namespace anyfire::api {

af_array createHandle(Reference reference);

/// Works on any thread at any time, also while threads and the process exit.
void releaseHandle(af_array handle, std::string_view name);

/// For a handle that is null or was once made here: if it is still live, calls `use`, which must be
/// brief and not throw.
void ifLive(af_array handle, const std::function<void(Reference&)>& use);

struct Slot;

/// A live handle's Reference, which no other thread can use or release meanwhile. Keep it only for
/// a few instructions. Fails, naming the argument, unless the handle is live.
class OpenHandle {
  public:
    OpenHandle(af_array handle, std::string_view name);
    ~OpenHandle();
    OpenHandle(const OpenHandle&) = delete;
    OpenHandle& operator=(const OpenHandle&) = delete;

    Reference& operator*() const { return *reference_; }
    Reference* operator->() const { return reference_; }

  private:
    Slot* slot_;
    Reference* reference_;
};

}  // namespace anyfire::api
