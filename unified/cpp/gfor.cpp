#include <af/gfor.h>

#include "cpp/call.hpp"

namespace af {
namespace {

thread_local bool insideGfor = false;

}  // namespace

bool gforGet() { return insideGfor; }

void gforSet(bool inside) { insideGfor = inside; }

bool gforToggle() {
    insideGfor = !insideGfor;
    return insideGfor;
}

array batchFunc(const array& lhs, const array& rhs, batchFunc_t func) {
    if (func == nullptr) {
        anyfire::cpp::fail(AF_ERR_ARG, "af::batchFunc: argument 'func': got a null pointer");
    }
    if (insideGfor) {
        anyfire::cpp::fail(AF_ERR_ARG, "af::batchFunc cannot be called inside gfor");
    }
    struct Scope {
        Scope() { insideGfor = true; }
        ~Scope() { insideGfor = false; }
    } const scope;
    return func(lhs, rhs);
}

}  // namespace af
