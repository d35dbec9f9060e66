#include "cpu/program/assembly.hpp"

#include <map>

#include "cpu/program/chaining.hpp"
#include "cpu/simd/prefetch.hpp"

namespace anyfire::cpu {
namespace {

InstructionPointer makePrefetch(const Addressing* from) {
    return makeInstruction([from](Frame& frame) {
        prefetch(from->nextAddress(frame), frame.lanes[Current] * from->elementBytes());
    });
}

class Assembler {
  public:
    explicit Assembler(Plan& plan)
        : plan_(plan), uses_(plan.registers.size()), chain_(plan, uses_) {}

    Pass assemble(std::vector<Step> steps) {
        std::stable_sort(steps.begin(), steps.end(),
                         [](const Step& a, const Step& b) { return a.level < b.level; });
        for (const Step& step : steps) {
            forEachRead(step, [&](int read) { ++uses_[read].readers; });
            if (step.prefetches != nullptr) {
                uses_[step.writes[0]].wantsPrefetch = step.prefetches;
            }
        }
        for (Step& step : steps) {
            take(std::move(step));
        }
        closeChain();
        assignSlots();

        Pass pass;
        for (Step& step : steps_) {
            pass.instructions.push_back(std::move(step.instruction));
            if (step.prefetches != nullptr && uses_[step.writes[0]].wantsPrefetch != nullptr) {
                pass.instructions.push_back(makePrefetch(step.prefetches));
            }
            std::fill(pass.firstOfLevel.begin() + step.level + 1, pass.firstOfLevel.end(),
                      static_cast<uint32_t>(pass.instructions.size()));
        }
        return pass;
    }

  private:
    template <class Visit>
    static void forEachRead(const Step& step, Visit visit) {
        for (const int read : step.reads) {
            if (read != AFP_NONE) {
                visit(read);
            }
        }
    }

    /// A step that cannot join the open chain goes before it, unless it needs its results.
    void take(Step step) {
        if (!chain_.accepts(step) && !chain_.isEmpty() &&
            (chain_.level() != step.level || chain_.feeds(step) || chain_.couldBegin(step))) {
            closeChain();
        }
        if (chain_.isEmpty() ? chain_.couldBegin(step) : chain_.accepts(step)) {
            chain_.add(std::move(step));
        } else {
            steps_.push_back(std::move(step));
        }
    }

    void closeChain() {
        if (!chain_.isEmpty()) {
            steps_.push_back(chain_.close());
        }
    }

    size_t slotBytes(int index) const {
        const Register& place = plan_.registers[index];
        if (place.shape == Uniform) {
            return 2 * FrameLayout::alignment;  // a vector of pairs
        }
        return tileBytes(uses_[index].brief ? 1 : plan_.schedule.lanes(), place.elementBytes);
    }

    /// A register gives its slot up after its last reader, unless that is in a deeper loop.
    void assignSlots() {
        constexpr size_t never = SIZE_MAX;
        std::vector<size_t> lastRead(plan_.registers.size());
        for (size_t index = 0; index < steps_.size(); ++index) {
            forEachRead(steps_[index], [&](int read) {
                const bool hoisted = plan_.registers[read].level < steps_[index].level;
                lastRead[read] = hoisted ? never : std::max(lastRead[read], index);
            });
        }

        using Pool = std::pair<size_t, bool>;
        std::map<Pool, std::vector<size_t>> free;
        std::multimap<size_t, std::pair<Pool, size_t>> releases;
        size_t busyBytes = 0;
        for (size_t index = 0; index < steps_.size(); ++index) {
            const Step& step = steps_[index];
            for (const int written : step.writes) {
                Register& place = plan_.registers[written];
                if (place.bytesPerRowStep != 0) {
                    continue;
                }
                const bool idle = step.seldomWrites || place.target != nullptr;
                const Pool pool = {slotBytes(written), idle};
                std::vector<size_t>& slots = free[pool];
                if (slots.empty() || lastRead[written] == never) {
                    slots.push_back(plan_.layout.reserve(slotBytes(written)));
                    busyBytes += idle ? 0 : slotBytes(written);
                }
                place.slot = slots.back();
                slots.pop_back();
                releases.insert({std::max(lastRead[written], index), {pool, place.slot}});
            }
            const auto [first, end] = releases.equal_range(index);
            for (auto release = first; release != end; ++release) {
                free[release->second.first].push_back(release->second.second);
            }
        }
        plan_.busyBytes = std::max(plan_.busyBytes, busyBytes);
    }

    Plan& plan_;
    std::vector<RegisterUse> uses_;
    std::vector<Step> steps_;
    OpenChain chain_;
};

}  // namespace

Pass assemble(std::vector<Step> steps, Plan& plan) {
    return Assembler(plan).assemble(std::move(steps));
}

}  // namespace anyfire::cpu
