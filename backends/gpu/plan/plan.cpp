#include "gpu/plan/plan.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "gpu/dialect.hpp"
#include "gpu/plan/schedules.hpp"
#include "support/failure.hpp"

namespace anyfire::gpu {
namespace {

// Leaves room for the part of the last tile that lies past the end.
constexpr int64_t largestNarrowIndex = INT32_MAX - (int64_t{1} << 24);

bool needsWideIndices(const afp_program& program, const Census& census) {
    int64_t largest = census.points;
    for (const afp_access& access : std::span(program.accesses, program.access_count)) {
        if (access.origin < -largestNarrowIndex || access.origin > largestNarrowIndex) {
            return true;
        }
        int64_t reach = std::abs(access.origin) + access.span;
        for (int axis = 0; axis < program.axis_count; ++axis) {
            if (access.stride[axis] < -largestNarrowIndex ||
                access.stride[axis] > largestNarrowIndex ||
                program.extent[axis] > largestNarrowIndex || reach > largestNarrowIndex) {
                return true;
            }
            reach += std::abs(access.stride[axis]) * (program.extent[axis] - 1);
        }
        largest = std::max(largest, reach);
    }
    // A rotated coordinate reaches twice its extent before it wraps.
    const int64_t longest = *std::max_element(program.extent, program.extent + program.axis_count);
    return std::max(largest, 2 * longest) > largestNarrowIndex;
}

/// The numbers that a kernel takes.
class Numbers {
  public:
    Numbers(const afp_program& program, const Layout& layout)
        : program_(program), values_(numberOf(program.axis_count, AxisNumber::Extent)) {
        std::copy(layout.numbers.begin(), layout.numbers.end(), values_.begin());
        for (int32_t axis = 0; axis < program.axis_count; ++axis) {
            const int lanes = axis == layout.tiling.laneAxis ? layout.tiling.lanes : 1;
            values_[numberOf(axis, AxisNumber::Extent)] = program.extent[axis];
            setDivisor(axis, program.extent[axis] / lanes);
        }
    }

    /// Gives the access's numbers their places. It shares them with the earlier accesses where it
    /// can, so that the kernel shares the arithmetic too.
    AccessForm place(const afp_access& access, std::span<const AccessForm> earlier) {
        AccessForm form;
        form.buffer = access.buffer;
        form.stride.fill(alwaysZero);
        form.rotation.fill(alwaysZero);
        for (int axis = 0; axis < program_.axis_count; ++axis) {
            const int64_t stride = access.stride[axis];
            if (stride == 0) {
                continue;
            }
            form.stride[axis] =
                stride == 1 ? alwaysOne : share(stride, earlier, axis, &AccessForm::stride);
            if (access.rotation[axis] != 0) {
                form.rotation[axis] =
                    share(access.rotation[axis], earlier, axis, &AccessForm::rotation);
            }
        }
        return form;
    }

    int32_t count() const { return static_cast<int32_t>(values_.size()); }

    std::vector<uint64_t> pack(bool isWide) const {
        if (isWide) {
            return {values_.begin(), values_.end()};
        }
        std::vector<uint64_t> words(ceilDivide(count(), 2));
        for (size_t place = 0; place < values_.size(); ++place) {
            words[place / 2] |= uint64_t{static_cast<uint32_t>(values_[place])} << (place % 2 * 32);
        }
        return words;
    }

  private:
    using PerAxis = std::array<int32_t, AFP_MAX_AXES> AccessForm::*;

    // Granlund and Montgomery: n / d is (mulhi(n, magic) + n) >> shift, for n below 2^31.
    void setDivisor(int32_t axis, int64_t divisor) {
        if (divisor <= INT32_MAX) {
            const auto d = static_cast<uint64_t>(divisor);
            const auto shift = static_cast<int>(std::bit_width(d - 1));
            const uint64_t magic = (((uint64_t{1} << shift) - d) << 32) / d + 1;
            values_[numberOf(axis, AxisNumber::Magic)] = static_cast<int64_t>(magic);
            values_[numberOf(axis, AxisNumber::Shift)] = shift;
        }
    }

    int32_t add(int64_t value) {
        values_.push_back(value);
        return count() - 1;
    }

    int32_t share(int64_t value, std::span<const AccessForm> earlier, int axis, PerAxis field) {
        for (const AccessForm& other : earlier) {
            const int32_t place = (other.*field)[axis];
            if (place >= 0 && values_[place] == value) {
                return place;
            }
        }
        return add(value);
    }

    const afp_program& program_;
    std::vector<int64_t> values_;
};

void markPacks(const Request& request, const Layout& layout, int slot, AccessForm& form) {
    const afp_access& access = request.program.accesses[slot];
    const Tiling& tiling = layout.tiling;
    form.isTransposed = layout.transposed[slot] ? 1 : 0;
    form.isDenseRandom = layout.denseRandom[slot] ? 1 : 0;
    const int32_t axis = form.isTransposed != 0 ? tiling.inner.items[1] : tiling.laneAxis;
    const bool isAligned =
        request.alignment == Alignment::All ||
        (request.alignment == Alignment::WritesOnly && isWritten(request.program, slot));
    if (tiling.lanes > 1 && isAligned && liesInPacks(request.program, tiling, access, axis)) {
        form.packedAxis = axis;
        form.laneShift = static_cast<int32_t>(access.rotation[axis] % tiling.lanes);
    }
}

const char* whyImpossible(const afp_program& program, const Traits& traits) {
    const uint32_t sinkFeatures = AFP_FEATURE_SCAN | AFP_FEATURE_COMPACT | AFP_FEATURE_SCATTER;
    if ((program.features & AFP_FEATURE_CARRY) != 0 && (program.features & sinkFeatures) != 0) {
        return "carried state can only be stored";
    }
    const afp_sink& sink = program.sinks[0];
    if (sink.kind == AFP_SCATTER_COMBINE && !traits.hasLongAtomics &&
        afp_size_of(program.values[sink.value].type) == 8) {
        return "the device has no 64-bit atomics";
    }
    return nullptr;
}

}  // namespace

Plan makePlan(const afp_program& program, const Traits& traits, Alignment alignment) {
    if (const char* reason = whyImpossible(program, traits)) {
        throw support::Failure(AFP_UNSUPPORTED, reason);
    }
    const Request request = {program, traits, alignment, Census(program)};
    const Layout layout = chooseLayout(request);

    Plan plan;
    Form& form = plan.form;
    form.values = std::span(program.values, program.value_count);
    form.sinks = std::span(program.sinks, program.sink_count);
    form.bufferTypes = std::span(program.buffer_types, program.buffer_count);
    form.tiling = layout.tiling;
    form.accesses.reserve(program.access_count);
    Numbers numbers(program, layout);
    for (int slot = 0; slot < program.access_count; ++slot) {
        AccessForm access = numbers.place(program.accesses[slot], form.accesses);
        markPacks(request, layout, slot, access);
        form.accesses.push_back(access);
    }

    const bool isWide = needsWideIndices(program, request.census);
    plan.numberWords = numbers.pack(isWide);
    plan.parameterBytes =
        sizeof(uint64_t) * (program.access_count + program.scalar_count + plan.numberWords.size());
    const size_t pointerBytes = sizeof(uint64_t) * (program.buffer_count + 2);
    const bool isSpilled =
        pointerBytes + plan.parameterBytes > std::min(traits.parameterBytes, largestParameterBytes);
    form.signature = {program.scalar_count, numbers.count(), isWide ? 1 : 0, isSpilled ? 1 : 0};

    plan.scratchBytes = layout.scratchBytes;
    plan.sharedBytes = layout.sharedBytes;
    plan.groups = layout.groups;
    plan.secondGroups =
        form.tiling.schedule == Schedule::Reduce ? layout.numbers[OuterGroups] : layout.groups;
    return plan;
}

bool isWorthRunning(const afp_program& program, const Traits& traits) {
    return whyImpossible(program, traits) == nullptr &&
           !chooseLayout({program, traits, Alignment::All, Census(program)}).isSlowerThanItsStages;
}

}  // namespace anyfire::gpu
