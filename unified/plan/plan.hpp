#pragma once

#include <memory>
#include <vector>

#include "plan/program.hpp"
#include "plan/snapshot.hpp"

namespace anyfire::plan {

struct Fused;
struct Item;

/// How to evaluate every snapshot with one key: prepared programs, and where their arguments are.
class Plan {
  public:
    explicit Plan(const Snapshot& snapshot);

    /// Each node gets its result as soon as its program is launched, so a failure loses nothing.
    void run(Snapshot& snapshot) const;

    size_t programCount() const { return steps_.size(); }

  private:
    struct BufferUse {
        int entry = none;
        bool isLeaf = false;
        bool isWritten = false;
        bool isPublished = false;
        /// No later program needs it.
        bool isLastUse = false;
    };

    struct Step {
        /// The snapshot's device; or the host's, if the plugin declined the program.
        runtime::Device* device = nullptr;
        std::unique_ptr<afp_prepared, void (*)(afp_prepared*)> prepared{nullptr, nullptr};
        std::vector<BufferUse> buffers;
        std::vector<ScalarSource> scalars;
    };

    static Step prepare(runtime::Device& device, const Fused& fused,
                        const std::vector<Item>& items);
    static void launch(const Step& step, Snapshot& snapshot);
    static void launchOnHost(const Step& step, Snapshot& snapshot, std::span<afp_pointer> pointers,
                             const uint64_t* scalars);

    std::vector<Step> steps_;
};

}  // namespace anyfire::plan
