#include <anyfire/exchange.h>

#include "api/handles.hpp"
#include "ops/primitives/primitives.hpp"
#include "runtime/selection.hpp"

using namespace anyfire;

namespace {

runtime::Device& chosenDevice(const char* choice) {
    runtime::pushBackend(choice);
    runtime::Device& device = runtime::activeDevice();
    runtime::popBackend();
    return device;
}

}  // namespace

af_err anyfire_copy_to(af_array* out, af_array in, const char* choice) {
    return api::guard(__func__, [&] {
        requireNotNull("out", out);
        requireNotNull("choice", choice);
        const api::Description source = api::describe(in, "in");
        runtime::Device& target = chosenDevice(choice);
        const runtime::DeviceScope scope(*source.device);
        if (!source.isSparse) {
            api::give(out, ops::copyTo(target, api::borrow(in, "in")));
            return;
        }
        ops::SparseMatrix matrix = api::borrowSparse(in, "in");
        for (ops::Array* part : {&matrix.values, &matrix.rows, &matrix.columns}) {
            *part = ops::copyTo(target, *part);
        }
        api::give(out, std::move(matrix));
    });
}
