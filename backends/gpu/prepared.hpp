// A program with its plan made, which only binds pointers and scalars to launch.
#pragma once

#include <atomic>

#include "gpu/context.hpp"
#include "gpu/plan/plan.hpp"

namespace anyfire::gpu {

class Prepared {
  public:
    Prepared(Context& context, const afp_program& program);

    void launch(const afp_arguments& arguments);

  private:
    struct Variant {
        Plan plan;
        std::shared_ptr<Kernel> kernel;
        Grid grid;
    };

    /// A buffer that the aligned plan accesses in packs.
    struct PackedBuffer {
        int32_t buffer;
        uint32_t elementBytes;
        uint32_t packBytes;
        bool isWritten;
    };

    Alignment alignmentOf(const afp_pointer* buffers) const;
    const Variant& variantFor(Alignment alignment);
    Variant build(Alignment alignment) const;
    void fillParameters(uint64_t* words, const Plan& plan, const afp_arguments& arguments) const;
    void queue(const Variant& variant, const afp_arguments& arguments, Argument parameters);

    Context& context_;
    const Traits& traits_;
    bool isCuda_;
    std::vector<afp_value> values_;
    std::vector<afp_access> accesses_;
    std::vector<afp_sink> sinks_;
    std::vector<afp_type> bufferTypes_;
    afp_program program_;
    Plan alignedPlan_;
    std::vector<PackedBuffer> packedBuffers_;

    // One variant for each Alignment, compiled when it is first launched.
    std::mutex building_;
    std::array<std::unique_ptr<Variant>, alignmentCount> variants_;
    std::array<std::atomic<const Variant*>, alignmentCount> ready_{};
};

}  // namespace anyfire::gpu
