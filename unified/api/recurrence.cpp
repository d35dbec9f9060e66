#include "ops/primitives/recurrence.hpp"

#include <af/array.h>
#include <anyfire/recurrence.h>

#include <algorithm>
#include <span>

#include "api/handles.hpp"

namespace anyfire::api {
namespace {

using Arrays = std::vector<ops::Array>;

Arrays borrowAll(std::span<const af_array> handles, std::string_view name) {
    Arrays arrays;
    for (const af_array handle : handles) {
        arrays.push_back(borrow(handle, name));
    }
    return arrays;
}

/// Handles that are released at the end of the scope, unless they were moved out.
class Handles {
  public:
    explicit Handles(size_t count) : handles_(count) {}

    explicit Handles(const Arrays& arrays) : Handles(arrays.size()) {
        for (size_t i = 0; i < arrays.size(); ++i) {
            give(&handles_[i], arrays[i]);
        }
    }

    ~Handles() { std::for_each(handles_.begin(), handles_.end(), af_release_array); }
    Handles(const Handles&) = delete;
    Handles& operator=(const Handles&) = delete;

    std::span<af_array> all() { return handles_; }

    void moveTo(af_array* out) {
        std::copy(handles_.begin(), handles_.end(), out);
        handles_.clear();
    }

  private:
    std::vector<af_array> handles_;
};

}  // namespace
}  // namespace anyfire::api

using namespace anyfire;
using namespace anyfire::api;

af_err anyfire_recur(af_array* out, anyfire_step step, void* context, const af_array* initial,
                     unsigned state_count, const af_array* inputs, unsigned input_count, int dim) {
    return guard(__func__, [&] {
        requireInRange("state_count", state_count, 1, ops::maxRecurrenceOutputs);
        requireInRange("input_count", input_count, 1, AFP_MAX_BUFFERS);
        requireNotNull("out", out);
        requireNotNull("step", reinterpret_cast<const void*>(step));
        requireNotNull("initial", initial);
        requireNotNull("inputs", inputs);
        const auto callStep = [&](const Arrays& states, const Arrays& slices) {
            Handles next(states.size());
            const af_err code = step(next.all().data(), Handles(states).all().data(),
                                     Handles(slices).all().data(), context);
            if (code != AF_SUCCESS) {
                fail(code, "the step failed: " + takeLastError());
            }
            const Arrays results = borrowAll(next.all(), "next");
            return ops::StepResult{results, results};
        };
        Handles(ops::recur(callStep, borrowAll({initial, state_count}, "initial"),
                           borrowAll({inputs, input_count}, "inputs"), dim))
            .moveTo(out);
    });
}
