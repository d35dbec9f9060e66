#include "cpu/program/assembly.hpp"

#include <map>

#include "cpu/simd/chain.hpp"

namespace anyfire::cpu {
namespace {

bool holds(const std::vector<int>& registers, int wanted) {
    return std::find(registers.begin(), registers.end(), wanted) != registers.end();
}

class Assembler {
  public:
    explicit Assembler(Plan& plan)
        : plan_(plan), readers_(plan.registers.size()), brief_(plan.registers.size()) {}

    Pass assemble(std::vector<Step> steps) {
        std::stable_sort(steps.begin(), steps.end(),
                         [](const Step& a, const Step& b) { return a.level < b.level; });
        for (const Step& step : steps) {
            forEachRead(step, [&](int read) { ++readers_[read]; });
        }
        for (Step& step : steps) {
            take(std::move(step));
        }
        closeChain();
        assignSlots();

        Pass pass;
        for (Step& step : steps_) {
            pass.instructions.push_back(std::move(step.instruction));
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

    Shape shapeOf(const Step& step) const { return plan_.registers[step.writes[0]].shape; }

    bool canBeLink(const Step& step) const {
        if (step.op == AFP_OP_COUNT || shapeOf(step) == Uniform ||
            plan_.schedule.lanes() < paddedLanes) {
            return false;
        }
        const ChainKernels* kernels = chainKernels(step.operandType);
        return kernels != nullptr && kernels->operation(step.op, {}) != nullptr;
    }

    bool readsChain(const Step& step) const {
        return std::any_of(chain_.begin(), chain_.end(),
                           [&](const Step& link) { return holds(step.reads, link.writes[0]); });
    }

    /// A step that cannot join the open chain goes before it, unless it needs its results.
    void take(Step step) {
        // Links are calls where the compiler makes no jumps of them, so their number is bounded.
        constexpr size_t longestChain = 64;
        if (!chain_.empty() && (chain_[0].level != step.level || chain_.size() == longestChain)) {
            closeChain();
        }
        if (canBeLink(step)) {
            if (!chain_.empty() && (chain_[0].operandType != step.operandType ||
                                    shapeOf(chain_[0]) != shapeOf(step))) {
                closeChain();
            }
            chain_.push_back(std::move(step));
            return;
        }
        if (readsChain(step)) {
            closeChain();
        }
        steps_.push_back(std::move(step));
    }

    void closeChain() {
        if (chain_.size() == 1) {
            steps_.push_back(std::move(chain_[0]));
        } else if (!chain_.empty()) {
            steps_.push_back(fuseChain());
        }
        chain_.clear();
    }

    Link::Place placeOf(int index) const {
        return {static_cast<uint32_t>(index), brief_[index] ? 0 : ~0U};
    }

    Link linkFor(const ChainKernels& kernels, const Step& step, int previous) const {
        Link link = {};
        std::array<Source, 3> sources{};
        for (size_t operand = 0; operand < step.reads.size(); ++operand) {
            const int read = step.reads[operand];
            if (read != previous) {
                const bool uniform = plan_.registers[read].shape == Uniform;
                sources[operand] = uniform ? Source::Uniform : Source::Tile;
                link.places[operand] = placeOf(read);
            }
        }
        link.code = kernels.operation(step.op, sources);
        return link;
    }

    int readsByLinks(int index, size_t first, size_t end) const {
        int reads = 0;
        for (size_t link = first; link < std::min(end, chain_.size()); ++link) {
            forEachRead(chain_[link], [&](int read) { reads += read == index ? 1 : 0; });
        }
        return reads;
    }

    Step fuseChain() {
        const ChainKernels& kernels = *chainKernels(chain_[0].operandType);
        Step fused = {nullptr, chain_[0].level};
        std::vector<Link> links;
        int previous = AFP_NONE;
        for (size_t index = 0; index < chain_.size(); ++index) {
            const Step& step = chain_[index];
            links.push_back(linkFor(kernels, step, previous));
            fused.reads.insert(fused.reads.end(), step.reads.begin(), step.reads.end());

            const int result = step.writes[0];
            const bool last = index + 1 == chain_.size();
            const bool escapes = last || plan_.registers[result].bytesPerRowStep != 0 ||
                                 readers_[result] > readsByLinks(result, index + 1, chain_.size());
            if (escapes || readers_[result] > readsByLinks(result, index + 1, index + 2)) {
                brief_[result] = !escapes;
                fused.writes.push_back(result);
                links.push_back({last ? kernels.finish : kernels.store, {placeOf(result)}});
            }
            previous = result;
        }
        fused.instruction = makeInstruction([links, results = fused.writes, run = kernels.run,
                                             shape = shapeOf(chain_[0])](Frame& frame) {
            for (const int result : results) {
                frame.define(result);
            }
            run(links.data(), frame.values, frame.lanes[shape]);
        });
        return fused;
    }

    size_t slotBytes(int index) const {
        const Register& place = plan_.registers[index];
        if (place.shape == Uniform) {
            return 2 * FrameLayout::alignment;  // a vector of pairs
        }
        return tileBytes(brief_[index] ? 1 : plan_.schedule.lanes(), place.elementBytes);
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
    std::vector<int> readers_;
    /// By register: whether it never leaves its chain.
    std::vector<bool> brief_;
    std::vector<Step> steps_;
    std::vector<Step> chain_;
};

}  // namespace

Pass assemble(std::vector<Step> steps, Plan& plan) {
    return Assembler(plan).assemble(std::move(steps));
}

}  // namespace anyfire::cpu
