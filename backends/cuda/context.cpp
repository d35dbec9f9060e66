#include "cuda/context.hpp"

#include "cuda/driver.hpp"

namespace anyfire::cuda {

// The host program may change the current context between any two calls, so it is read each time.
// A thread that had none keeps ours, which spares its later calls the switch.
ContextScope::ContextScope(CUcontext context) {
    CUcontext current = nullptr;
    check(driver().cuCtxGetCurrent(&current), "cuCtxGetCurrent");
    if (current != context) {
        check(driver().cuCtxSetCurrent(context), "cuCtxSetCurrent");
        displaced_ = current;
    }
}

ContextScope::~ContextScope() {
    if (displaced_ != nullptr) {
        driver().cuCtxSetCurrent(displaced_);
    }
}

}  // namespace anyfire::cuda
