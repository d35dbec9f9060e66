// Decides which passes a program needs, and gives each its sinks.
#include "cpu/program/lowering.hpp"

#include <cstring>

#include "cpu/program/pass_builder.hpp"

namespace anyfire::cpu {
namespace {

class Lowering {
  public:
    Lowering(const afp_program& program, Plan& plan)
        : program_(program),
          plan_(plan),
          schedule_(plan.schedule),
          sink_(program.sinks[0]),
          shared_(program),
          stage_(program.value_count),
          uses_(program.value_count) {}

    void lower() {
        findStages();
        switch (sink_.kind) {
            case AFP_STORE: lowerStores(); break;
            case AFP_SCAN_INCLUSIVE:
            case AFP_SCAN_EXCLUSIVE: lowerScan(); break;
            case AFP_COMPACT: lowerCompaction(); break;
            default: lowerScatter(); break;
        }
        plan_.valuesOffset = plan_.layout.reserve(plan_.registers.size() * sizeof(void*));
    }

  private:
    PassBuilder rowPass() {
        const int level = schedule_.innermostLevel();
        return {program_, plan_, shared_, {schedule_, level, level}};
    }

    /// The later passes along a row find it in the cache, and use their time to fetch the next row.
    PassBuilder stagePass(int pass, int passes) {
        return {program_,
                plan_,
                shared_,
                {schedule_, schedule_.innermostLevel(), pass > 0 ? schedule_.keptLoops : 0,
                 pass + 1 < passes ? wantedAfter(pass) : std::vector<bool>()}};
    }

    afp_type sinkType() const { return program_.values[sink_.value].type; }

    /// A value's stage is the number of passes along the row that must end before it is known.
    void findStages() {
        for (int id = 0; id < program_.value_count; ++id) {
            const afp_value& value = program_.values[id];
            for (const int operand : value.operands) {
                if (operand != AFP_NONE) {
                    stage_[id] = std::max(stage_[id], stage_[operand]);
                    ++uses_[operand];
                }
            }
            stage_[id] += value.kind == AFP_REDUCE ? 1 : 0;
            reducingPasses_ = std::max(reducingPasses_, stage_[id]);
        }
        for (int index = 0; index < program_.sink_count; ++index) {
            ++uses_[program_.sinks[index].value];
        }
    }

    /// The row pass that makes a store, or AFP_NONE for the epilogue.
    int passOf(const afp_sink& store) const {
        const bool alongRow =
            (axesOf(program_, program_.accesses[store.access]) & schedule_.rowAxes) != 0;
        return alongRow || reducingPasses_ == 0 ? stage_[store.value] : AFP_NONE;
    }

    /// By value: whether a row pass after this one needs it.
    std::vector<bool> wantedAfter(int pass) const {
        std::vector<bool> wanted(program_.value_count);
        for (int index = 0; index < program_.sink_count; ++index) {
            if (passOf(program_.sinks[index]) > pass) {
                wanted[program_.sinks[index].value] = true;
            }
        }
        for (int id = program_.value_count - 1; id >= 0; --id) {
            const afp_value& value = program_.values[id];
            const bool computed = value.kind == AFP_REDUCE ? stage_[id] - 1 > pass : wanted[id];
            for (const int operand : value.operands) {
                if (computed && operand != AFP_NONE) {
                    wanted[operand] = true;
                }
            }
        }
        return wanted;
    }

    void lowerStores() {
        int passes = reducingPasses_;
        for (int index = 0; index < program_.sink_count; ++index) {
            passes = std::max(passes, passOf(program_.sinks[index]) + 1);
        }
        for (int pass = 0; pass < passes; ++pass) {
            PassBuilder builder = passes > 1 ? stagePass(pass, passes) : rowPass();
            std::vector<const Reduction*> reductions = addSinks(builder, pass);
            plan_.rowPasses.push_back(builder.finish());
            plan_.rowPasses.back().reductions = std::move(reductions);
        }
        if (reducingPasses_ > 0) {
            PassBuilder builder(program_, plan_, shared_,
                                {plan_.epilogueSchedule, schedule_.keptLoops});
            addSinks(builder, AFP_NONE);
            plan_.epilogue = builder.finish();
        }
    }

    std::vector<const Reduction*> addSinks(PassBuilder& builder, int pass) {
        std::vector<int> stores;
        std::vector<int> reduces;
        for (int index = 0; index < program_.sink_count; ++index) {
            if (passOf(program_.sinks[index]) == pass) {
                stores.push_back(index);
            }
        }
        for (int id = 0; id < program_.value_count; ++id) {
            if (program_.values[id].kind == AFP_REDUCE && stage_[id] - 1 == pass) {
                reduces.push_back(id);
            }
        }

        // All the arithmetic comes before any sink, so that no sink cuts a chain short.
        for (const int index : stores) {
            builder.value(program_.sinks[index].value);
        }
        for (const int id : reduces) {
            for (const int term : termsOf(program_.values[id])) {
                builder.value(term);
            }
        }
        for (const int index : stores) {
            const afp_sink& store = program_.sinks[index];
            builder.store(program_.accesses[store.access], builder.value(store.value));
        }
        std::vector<const Reduction*> reductions;
        reductions.reserve(reduces.size());
        for (const int id : reduces) {
            reductions.push_back(addReduction(builder, id));
        }
        return reductions;
    }

    /// What a reduction takes in: one value, or the two factors of a product that only it uses.
    std::array<int, 2> termsOf(const afp_value& reduce) const {
        const int id = reduce.operands[0];
        const afp_value& term = program_.values[id];
        const bool fuses = reduce.code == AFP_SUM &&
                           (term.type == AFP_F32 || term.type == AFP_F64) &&
                           term.kind == AFP_APPLY && term.code == AFP_OP_mul && uses_[id] == 1;
        if (fuses) {
            return {term.operands[0], term.operands[1]};
        }
        return {id, AFP_NONE};
    }

    const Reduction* addReduction(PassBuilder& builder, int id) {
        const afp_value& reduce = program_.values[id];
        const Shape shape = schedule_.tiling == Tiling::AlongRow ? Uniform : schedule_.tileShape();
        shared_.reduced[id] = addRegister(plan_, reduce.type, shape, schedule_.keptLoops);
        int position = AFP_NONE;
        for (int other = id + 1; other < program_.value_count; ++other) {
            const afp_value& value = program_.values[other];
            if (value.kind == AFP_POSITION && value.operands[0] == id) {
                if (position == AFP_NONE) {
                    position = addRegister(plan_, AFP_U32, shape, schedule_.keptLoops);
                }
                shared_.reduced[other] = position;
            }
        }
        const Reduction* reduction = &plan_.reductions.emplace_back(
            program_, schedule_, reduce, shared_.reduced[id], position, plan_.layout);

        const std::array<int, 2> terms = termsOf(reduce);
        const int values = builder.lanesOf(terms[0]);
        const int factors = builder.lanesOf(terms[1]);
        const auto add = [=](Frame& frame) {
            reduction->add(frame, frame.values[values], frame.read<void>(factors));
        };
        builder.addToEveryStep(makeInstruction(add), {values, factors});
        return reduction;
    }

    ScanKernel scanKernel(const Combiners& kernels) const {
        switch (schedule_.tiling) {
            case Tiling::AlongRow: return kernels.scanAlong;
            case Tiling::Interleaved: return kernels.scanInterleaved;
            case Tiling::WholeRows: return kernels.scanWholeRows;
            default: return kernels.scanAcross;
        }
    }

    int addScan(PassBuilder& builder) {
        const ScanState& state = *plan_.scan;
        const int values = builder.lanesOf(sink_.value);
        const int flags = builder.lanesOf(sink_.flag);
        const int result = builder.addTileRegister(sinkType());
        const size_t slice = schedule_.sliceLanes;
        const ScanKernel kernel = scanKernel(*state.kernels);
        const auto scan = [=, totals = state.totals, restarted = state.restarted,
                           countTrue = byteKernels().countTrue,
                           exclusive = sink_.kind == AFP_SCAN_EXCLUSIVE](Frame& frame) {
            const auto* restarts = frame.read<uint8_t>(flags);
            if (restarts != nullptr && countTrue(restarts, frame.lanes[Current]) == 0) {
                restarts = nullptr;
            }
            if (restarts != nullptr) {
                *frame.at<bool>(restarted) = true;
            }
            kernel({frame.define(result), frame.at<void>(totals), frame.values[values], restarts,
                    exclusive, slice, frame.lanes[Current]});
        };
        builder.addToEveryStep(makeInstruction(scan), {values, flags}, {result});
        return result;
    }

    void lowerScan() {
        const size_t bytes = tileBytes(schedule_.lanes(), afp_size_of(sinkType()));
        plan_.scan = {&combinersFor(sink_.combiner, sinkType()), afp_size_of(sinkType()),
                      plan_.layout.reserve(bytes), plan_.layout.reserve(bytes),
                      plan_.layout.reserveTag()};
        const std::vector<bool> wantsPrefetch = shared_.wantsPrefetch;
        PassBuilder builder = rowPass();
        builder.store(program_.accesses[sink_.access], addScan(builder));
        plan_.rowPasses.push_back(builder.finish());
        if (plan_.parts > 1) {
            shared_.wantsPrefetch = wantsPrefetch;
            PassBuilder preview = rowPass();
            addScan(preview);
            plan_.scan->preview = preview.finish();
        }
    }

    void lowerCompaction() {
        PassBuilder builder = rowPass();
        const auto originOf = [&](int slot) {
            const afp_access& access = program_.accesses[slot];
            return builder.addressing({access.buffer, access.origin});
        };
        const size_t elementBytes = afp_size_of(sinkType());
        const size_t mostLanes = static_cast<size_t>(plan_.partSteps) * schedule_.lanes();
        const CompactionState state = {
            originOf(sink_.access), originOf(sink_.count_access),
            plan_.layout.reserve((mostLanes + paddedLanes) * elementBytes),
            plan_.layout.reserve(sizeof(size_t))};
        const int values = builder.lanesOf(sink_.value);
        const int flags = builder.lanesOf(sink_.flag);
        const auto pack = [=, compress = movers(elementBytes).compress](Frame& frame) {
            size_t& count = *frame.at<size_t>(state.count);
            count +=
                compress(frame.at<void>(state.packed + count * elementBytes), frame.values[values],
                         frame.read<uint8_t>(flags), frame.lanes[Current]);
        };
        builder.addToEveryStep(makeInstruction(pack), {values, flags});
        plan_.compaction = state;
        plan_.rowPasses.push_back(builder.finish());
    }

    void lowerScatter() {
        PassBuilder builder = rowPass();
        const afp_access& access = program_.accesses[sink_.access];
        const int values = builder.lanesOf(sink_.value);
        const int flags = builder.lanesOf(sink_.flag);
        const IndexedAccess to = builder.indexed(access, sink_.index);

        ScatterState state = {to.base, nullptr, access.origin, access.span};
        for (int axis = 0; axis < program_.axis_count && access.span > 0; ++axis) {
            const int64_t reach = access.stride[axis] * (program_.extent[axis] - 1);
            state.firstElement += std::min<int64_t>(reach, 0);
            state.elements += std::abs(reach);
        }
        if (sink_.kind == AFP_SCATTER_COMBINE) {
            state.kernels = &combinersFor(sink_.combiner, sinkType());
        }
        const auto scatter = [=, plain = movers(afp_size_of(sinkType())).scatter](Frame& frame) {
            const Indices indices = {frame.values[to.index], to.indexIsWide,
                                     frame.read<uint8_t>(flags)};
            const auto bytes = static_cast<int64_t>(to.base->elementBytes());
            void* base =
                frame.privateBins != nullptr
                    ? frame.privateBins + (to.base->start(frame) - state.firstElement) * bytes
                    : to.base->address(frame);
            if (state.kernels != nullptr) {
                state.kernels->scatter(base, indices, frame.values[values], frame.sharesTarget,
                                       frame.lanes[Current]);
            } else {
                plain(base, indices, frame.values[values], frame.lanes[Current]);
            }
        };
        builder.addToEveryStep(makeInstruction(scatter), {values, flags, to.index});
        plan_.scatter = state;
        plan_.rowPasses.push_back(builder.finish());
    }

    const afp_program& program_;
    Plan& plan_;
    const Schedule& schedule_;
    const afp_sink& sink_;
    SharedValues shared_;
    std::vector<int> stage_;
    std::vector<int> uses_;
    int reducingPasses_ = 0;
};

}  // namespace

void lower(const afp_program& program, Plan& plan) { Lowering(program, plan).lower(); }

}  // namespace anyfire::cpu
