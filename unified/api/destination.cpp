#include "api/destination.hpp"

namespace anyfire::api {

void giveOrOverwrite(af_array* out, ops::Array result) {
    requireNotNull("out", out);
    if (*out == nullptr) {
        give(out, std::move(result));
        return;
    }
    const Description target = describe(*out, "out");
    if (target.dims != result.dims()) {
        badArgument(AF_ERR_SIZE, "out", toString(target.dims), toString(result.dims()));
    }
    if (target.type != result.type()) {
        badArgument(AF_ERR_TYPE, "out", nameOf(target.type), nameOf(result.type()));
    }
    overwrite(*out, std::move(result));
}

}  // namespace anyfire::api
