#include "gpu/prepared.hpp"

#include <algorithm>
#include <bit>

#include "gpu/dialect.hpp"
#include "gpu/emit/emit.hpp"
#include "system/trace.hpp"

namespace anyfire::gpu {
namespace {

constexpr size_t uploadWords = 64;

constexpr const char* uploadSource = R"(
typedef struct { u64 words[64]; } Piece;
KERNEL(1) upload(GLOBAL u64* target, u64 start, Piece piece) {
    AWAIT_PREVIOUS();
    for (int i = 0; i < 64; ++i) target[start + i] = piece.words[i];
}
)";

// Writes device memory through kernel arguments, which never waits for the queue.
void upload(Context& context, afp_memory target, const std::vector<uint64_t>& words) {
    const Traits& traits = context.device().traits();
    const auto kernel = context.kernels().get(digestOf(uploadSource), "upload",
                                              [&] { return prelude(traits) + uploadSource; });
    for (uint64_t start = 0; start < words.size(); start += uploadWords) {
        const Argument piece = {nullptr, &words[start], uploadWords * sizeof(uint64_t)};
        const std::array arguments = {memoryArgument(target), valueArgument(start), piece};
        kernel->launch(lineOfGroups(traits, 1, 1), arguments);
    }
}

}  // namespace

Prepared::Prepared(Context& context, const afp_program& program)
    : context_(context),
      traits_(context.device().traits()),
      isCuda_(traits_.dialect == Dialect::Cuda),
      values_(program.values, program.values + program.value_count),
      accesses_(program.accesses, program.accesses + program.access_count),
      sinks_(program.sinks, program.sinks + program.sink_count),
      bufferTypes_(program.buffer_types, program.buffer_types + program.buffer_count),
      program_(program) {
    program_.values = values_.data();
    program_.accesses = accesses_.data();
    program_.sinks = sinks_.data();
    program_.buffer_types = bufferTypes_.data();
    alignedPlan_ = makePlan(program_, traits_, Alignment::All);

    const Form& form = alignedPlan_.form;
    for (size_t slot = 0; slot < form.accesses.size(); ++slot) {
        const AccessForm& access = form.accesses[slot];
        if (access.packedAxis != AFP_NONE) {
            const auto bytes = static_cast<uint32_t>(afp_size_of(bufferTypes_[access.buffer]));
            packedBuffers_.push_back({access.buffer, bytes, bytes * form.tiling.lanes,
                                      isWritten(program_, static_cast<int>(slot))});
        }
    }
}

Alignment Prepared::alignmentOf(const afp_pointer* buffers) const {
    Alignment alignment = Alignment::All;
    for (const PackedBuffer& packed : packedBuffers_) {
        const afp_pointer& pointer = buffers[packed.buffer];
        const uintptr_t address = context_.device().startOf(pointer.memory) +
                                  static_cast<uintptr_t>(pointer.offset) * packed.elementBytes;
        if ((address & (packed.packBytes - 1)) != 0) {
            if (packed.isWritten) {
                return Alignment::None;
            }
            alignment = Alignment::WritesOnly;
        }
    }
    return alignment;
}

Prepared::Variant Prepared::build(Alignment alignment) const {
    Traits traits = traits_;
    Plan plan = alignment == Alignment::All ? alignedPlan_ : makePlan(program_, traits, alignment);
    for (;;) {
        const Form& form = plan.form;
        auto kernel = context_.kernels().get(digestOf(form), entryName(form.tiling.schedule),
                                             [&] { return emit(form, traits_); });
        // A kernel with many registers may not fit a group of the size that the device allows.
        const uint32_t limit = std::max(kernel->maxGroupSize(), 1U);
        Grid grid = lineOfGroups(traits_, plan.groups, form.tiling.groupSize);
        grid.sharedBytes = static_cast<uint32_t>(plan.sharedBytes);
        if (grid.groupSize[0] > limit) {
            traits.maxGroupSize = std::bit_floor(limit);
        } else if (form.tiling.joining == Joining::Cluster && !kernel->fitsOneCluster(grid)) {
            traits.maxClusterSize = form.tiling.clusterSize / 2;
        } else {
            return {std::move(plan), std::move(kernel), grid};
        }
        plan = makePlan(program_, traits, alignment);
    }
}

const Prepared::Variant& Prepared::variantFor(Alignment alignment) {
    const auto index = static_cast<size_t>(alignment);
    if (const Variant* variant = ready_[index].load(std::memory_order_acquire)) [[likely]] {
        return *variant;
    }
    const std::lock_guard lock(building_);
    if (!variants_[index]) {
        variants_[index] = std::make_unique<Variant>(build(alignment));
        ready_[index].store(variants_[index].get(), std::memory_order_release);
    }
    return *variants_[index];
}

void Prepared::fillParameters(uint64_t* words, const Plan& plan,
                              const afp_arguments& arguments) const {
    for (const afp_access& access : accesses_) {
        auto start = static_cast<uint64_t>(access.origin);
        if (access.buffer != AFP_NONE) {
            const afp_pointer& pointer = arguments.buffers[access.buffer];
            start += pointer.offset;
            if (isCuda_) {
                start = reinterpret_cast<uintptr_t>(pointer.memory) +
                        start * afp_size_of(bufferTypes_[access.buffer]);
            }
        }
        *words++ = start;
    }
    words = std::copy_n(arguments.scalars, program_.scalar_count, words);
    std::copy(plan.numberWords.begin(), plan.numberWords.end(), words);
}

void Prepared::launch(const afp_arguments& arguments) {
    const Variant& variant = variantFor(alignmentOf(arguments.buffers));
    const Plan& plan = variant.plan;
    const Tiling& tiling = plan.form.tiling;
    trace(Topic::Launch, "{}: {} groups of {} threads, each taking {} x {} points",
          entryName(tiling.schedule), plan.groups, tiling.groupSize, tiling.unroll * tiling.block,
          tiling.lanes);

    if (plan.form.signature.isSpilled == 0) [[likely]] {
        std::array<uint64_t, largestParameterBytes / sizeof(uint64_t)> words;
        fillParameters(words.data(), plan, arguments);
        queue(variant, arguments, {nullptr, words.data(), plan.parameterBytes});
        return;
    }
    const size_t pieces = ceilDivide(plan.parameterBytes, uploadWords * sizeof(uint64_t));
    std::vector<uint64_t> words(pieces * uploadWords);
    fillParameters(words.data(), plan, arguments);
    const Scratch spill(context_.device(), words.size() * sizeof(uint64_t));
    upload(context_, spill.memory(), words);
    queue(variant, arguments, memoryArgument(spill.memory()));
}

void Prepared::queue(const Variant& variant, const afp_arguments& arguments, Argument parameters) {
    const Plan& plan = variant.plan;
    std::array<Argument, AFP_MAX_BUFFERS + 3> list;
    size_t count = 0;
    for (; count < bufferTypes_.size() && !isCuda_; ++count) {
        list[count] = memoryArgument(arguments.buffers[count].memory);
    }
    list[count++] = parameters;

    const Scratch scratch(context_.device(), plan.scratchBytes);
    const Joining joining = plan.form.tiling.joining;
    uint32_t phase = 0;
    if (plan.scratchBytes != 0) {
        list[count++] = memoryArgument(scratch.memory());
    }
    if (joining == Joining::LastGroup) {
        list[count++] = memoryArgument(context_.counters());
    } else if (joining == Joining::SecondLaunch) {
        list[count++] = valueArgument(phase);
    } else if (joining == Joining::LookBack) {
        context_.device().zero(scratch.memory(), plan.scratchBytes);
    }
    variant.kernel->launch(variant.grid, {list.data(), count});

    if (joining == Joining::SecondLaunch) {
        phase = 1;
        Grid grid = variant.grid;
        grid.groups[0] = static_cast<uint32_t>(plan.secondGroups);
        variant.kernel->launch(grid, {list.data(), count});
    }
}

}  // namespace anyfire::gpu
