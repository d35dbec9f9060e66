// Reductions, with the stores around them. The row is walked once for each stage.
#include <algorithm>

#include "gpu/emit/emit.hpp"
#include "gpu/emit/group.hpp"
#include "gpu/emit/quotients.hpp"
#include "gpu/emit/tiles.hpp"
#include "gpu/plan/schedules.hpp"

namespace anyfire::gpu {
namespace {

/// One reduction of one of the thread's rows.
struct Accumulator {
    int32_t id;
    size_t row;
    /// Where lanes are different rows.
    int lane;
    Total total;
};

/// What one walk along the row does.
struct Pass {
    std::vector<Accumulator> accumulators;
    std::vector<afp_sink> stores;
    std::vector<int32_t> sources;

    std::vector<Total> totals() const {
        std::vector<Total> all;
        for (const Accumulator& accumulator : accumulators) {
            all.push_back(accumulator.total);
        }
        return all;
    }
};

class ReduceEmitter {
  public:
    explicit ReduceEmitter(Body& body)
        : body_(body),
          source_(body.source()),
          form_(body.form()),
          tiling_(form_.tiling),
          stages_(stagesOf(form_.values)),
          tiles_(body) {}

    void emit() {
        if (tiling_.joining == Joining::Cluster) {
            announceToCluster(source_);
        } else if (tiling_.joining == Joining::SecondLaunch) {
            source_.line("if (phase == 1) end = begin;");
        }
        int lastStage = *std::max_element(stages_.begin(), stages_.end()) - 1;
        for (const afp_sink& sink : form_.sinks) {
            if (body_.movesAlong(sink.access, tiling_.inner)) {
                lastStage = std::max(lastStage, stages_[sink.value]);
            }
        }
        for (int stage = 0; stage <= lastStage; ++stage) {
            const Pass pass = startPass(stage);
            walk(pass);
            if (!pass.accumulators.empty()) {
                join(pass, stage < lastStage ? Receivers::EveryThread : Receivers::FirstThread);
                bindResults(pass);
            }
        }
        storeOncePerRow();
    }

  private:
    std::vector<int32_t> positionsOf(int32_t reduction) const {
        std::vector<int32_t> ids;
        for (size_t id = 0; id < form_.values.size(); ++id) {
            if (form_.values[id].kind == AFP_POSITION &&
                form_.values[id].operands[0] == reduction) {
                ids.push_back(static_cast<int32_t>(id));
            }
        }
        return ids;
    }

    Pass startPass(int stage) {
        Pass pass;
        std::vector<int32_t> roots;
        for (int32_t id = 0; id < static_cast<int32_t>(form_.values.size()); ++id) {
            const afp_value& value = form_.values[id];
            if (value.kind != AFP_REDUCE || stages_[id] != stage + 1) {
                continue;
            }
            roots.push_back(value.operands[0]);
            const Fold fold(source_, value.type, static_cast<afp_combiner>(value.code),
                            positionsOf(id).empty() ? Tag::None : Tag::Position);
            for (size_t row = 0; row < tiles_.rows().size(); ++row) {
                for (int lane = 0; lane < tiling_.outerLanes(); ++lane) {
                    const std::string name = source_.variable(fold.stateType(), fold.identity());
                    pass.accumulators.push_back({id, row, lane, {fold, name}});
                }
            }
        }
        for (const afp_sink& sink : form_.sinks) {
            if (body_.movesAlong(sink.access, tiling_.inner) && stages_[sink.value] == stage) {
                pass.stores.push_back(sink);
                roots.push_back(sink.value);
            }
        }
        pass.sources = body_.sourcesOf(roots);
        return pass;
    }

    void walk(const Pass& pass) {
        body_.hoist(pass.sources, tiles_.rows());
        if (tiling_.isResident != 0) {
            takeTile(pass, "begin + along", 0);
            return;
        }
        const bool isBoundByArithmetic =
            std::any_of(form_.accesses.begin(), form_.accesses.end(),
                        [](const AccessForm& access) { return access.isDenseRandom != 0; });
        if (!isBoundByArithmetic) {
            tiles_.openLoop();
            takeTile(pass, "at", 1);
            source_.close();
            return;
        }
        // Whole tiles go unchecked, at the price of a second copy of the text for the last one.
        const std::string at = source_.variable("Index", "begin + along");
        source_.line("#pragma unroll 1");
        source_.open("for (; {0} < end - {1}; {0} += {2})", at,
                     tiling_.tileChunks() - tiling_.rowThreads, tiling_.tileChunks());
        takeTile(pass, at, tiling_.unroll);
        source_.close();
        source_.open("if ({} < end)", at);
        takeTile(pass, at, 1);
        source_.close();
    }

    void takeTile(const Pass& pass, const std::string& start, int certain) {
        std::vector<std::vector<Chunk>> chunksOfRow;
        for (const Chunk& row : tiles_.rows()) {
            chunksOfRow.push_back(tiles_.chunks(row, start, tiling_.rowThreads, certain));
            body_.preload(pass.sources, chunksOfRow.back());
        }
        // A float sum adds up each tile apart, which keeps its rounding error small.
        Names targets;
        for (const Accumulator& accumulator : pass.accumulators) {
            const afp_value& value = form_.values[accumulator.id];
            const bool hasSubtotal = isFloatSum(value) && tiling_.isResident == 0;
            targets.push_back(hasSubtotal ? source_.variable(typeName(value.type), "-0.0f")
                                          : accumulator.total.name);
        }
        for (int step = 0; step < tiling_.unroll; ++step) {
            std::vector<Chunk> together;
            for (const std::vector<Chunk>& chunks : chunksOfRow) {
                const auto batch = batchAt(tiling_, chunks, step);
                together.insert(together.end(), batch.begin(), batch.end());
            }
            // Their calls would push a resident row out of its registers.
            if (tiling_.isResident == 0) {
                writeQuotients(body_, pass.sources, together);
            }
            for (size_t item = 0; item < targets.size(); ++item) {
                const Accumulator& accumulator = pass.accumulators[item];
                accumulate(accumulator, targets[item], chunksOfRow[accumulator.row][step]);
            }
            for (const afp_sink& sink : pass.stores) {
                for (const std::vector<Chunk>& chunks : chunksOfRow) {
                    body_.store(sink.access, chunks[step], body_.values(sink.value, chunks[step]));
                }
            }
        }
        for (size_t item = 0; item < targets.size(); ++item) {
            if (targets[item] != pass.accumulators[item].total.name) {
                source_.line("{} += {};", pass.accumulators[item].total.name, targets[item]);
            }
        }
    }

    static bool isFloatSum(const afp_value& reduction) {
        return reduction.code == AFP_SUM && isFloat(reduction.type);
    }

    void accumulate(const Accumulator& accumulator, const std::string& target, const Chunk& chunk) {
        const Fold& fold = accumulator.total.fold;
        const afp_value& reduction = form_.values[accumulator.id];
        const afp_value& term = form_.values[reduction.operands[0]];
        const bool fuses =
            isFloatSum(reduction) && term.kind == AFP_APPLY && term.code == AFP_OP_mul;
        // Lanes are all valid or none, and then share a test, unless the row is ragged.
        const int run = tiling_.isRagged != 0 ? 1 : tiling_.innerLanes();
        std::string merged = target;
        for (int step = 0; step < tiling_.innerLanes(); ++step) {
            const int lane = accumulator.lane + step;
            if (fuses) {
                merged = text("fma({}, {}, {})", body_.value(term.operands[0], chunk, lane),
                              body_.value(term.operands[1], chunk, lane), merged);
            } else {
                merged =
                    fold.merge(merged, fold.state(body_.value(reduction.operands[0], chunk, lane),
                                                  positionOf(chunk, step)));
            }
            if ((step + 1) % run == 0) {
                // Worked out before the test, so that no load sinks into a branch.
                const std::string result = source_.variable(fold.stateType(), merged);
                source_.line("{}{} = {};", onlyIf(chunk.innerValidAt(lane)), target, result);
                merged = target;
            }
        }
    }

    std::string positionOf(const Chunk& chunk, int innerLane) const {
        if (tiling_.isRagged != 0) {
            return text("(u32){} + {}", chunk.at[chunk.laneAxis], innerLane);
        }
        return text("(u32){} * {} + {}", chunk.index, tiling_.innerLanes(), innerLane);
    }

    void join(const Pass& pass, Receivers receivers) {
        const std::vector<Total> totals = pass.totals();
        if (tiling_.joining == Joining::SecondLaunch) {
            defineParts(totals);
            readParts(totals, text("(phase == 1 ? {} : 0)", number(Splits)));
        }
        combineThreads(source_, tiling_, totals, receivers);
        if (tiling_.joining == Joining::SecondLaunch) {
            writePart(totals, "phase == 0 && along == 0");
        } else if (tiling_.joining == Joining::LastGroup) {
            defineParts(totals);
            writePart(totals, "along == 0");
            leaveUnlessLast();
            for (const Total& total : totals) {
                source_.line("{} = {};", total.name, total.fold.identity());
            }
            readParts(totals, number(Splits));
            combineThreads(source_, tiling_, totals, receivers);
        }
    }

    void defineParts(const std::vector<Total>& totals) {
        std::string fields;
        for (const Total& total : totals) {
            fields += text(" {} {};", total.fold.stateType(), total.name);
        }
        source_.define("Part", text("typedef struct {{{} }} Part;", fields));
        source_.line(
            "GLOBAL Part* parts = (GLOBAL Part*)scratch + ((s64)outerGroup * {} * {} + across);",
            number(Splits), tiling_.keptThreads());
    }

    void writePart(const std::vector<Total>& totals, const char* condition) {
        source_.open("if ({})", condition);
        for (const Total& total : totals) {
            source_.line("parts[split * {0}].{1} = {1};", tiling_.keptThreads(), total.name);
        }
        source_.close();
    }

    void readParts(const std::vector<Total>& totals, const std::string& count) {
        source_.line("#pragma unroll 4");
        source_.open("for (Index i = along; i < {}; i += {})", count, tiling_.rowThreads);
        for (const Total& total : totals) {
            const std::string part = text("parts[i * {}].{}", tiling_.keptThreads(), total.name);
            source_.line("{} = {};", total.name, total.fold.merge(total.name, part));
        }
        source_.close();
    }

    // The counter wraps to zero at the last arrival, ready for the next launch.
    void leaveUnlessLast() {
        source_.line("BARRIER();");
        source_.line("bool isLast = false;");
        source_.open("if (THREAD == 0)");
        source_.line("__threadfence();");
        source_.line("isLast = atomicInc(arrivals + outerGroup, {0} - 1) == {0} - 1;",
                     number(Splits));
        source_.line("if (isLast) __threadfence();");
        source_.close();
        source_.line("if (!__syncthreads_or(isLast)) return;");
    }

    void bindResults(const Pass& pass) {
        for (const Accumulator& accumulator : pass.accumulators) {
            const Chunk& row = tiles_.rows()[accumulator.row];
            const Total& total = accumulator.total;
            body_.bind(accumulator.id, row, accumulator.lane, total.fold.valueOf(total.name));
            for (const int32_t id : positionsOf(accumulator.id)) {
                body_.bind(id, row, accumulator.lane,
                           source_.variable("u32", total.fold.positionOf(total.name)));
            }
        }
    }

    // Only one thread of a row has the last stage's results, and an index made from any other
    // thread's could lie out of range.
    void storeOncePerRow() {
        std::string condition = "along == 0";
        if (tiling_.joining == Joining::SecondLaunch) {
            condition += " && phase == 1";
        } else if (tiling_.joining == Joining::Cluster) {
            condition += " && split == 0";
        }
        source_.open("if ({})", condition);
        for (const afp_sink& sink : form_.sinks) {
            if (!body_.movesAlong(sink.access, tiling_.inner)) {
                for (const Chunk& row : tiles_.rows()) {
                    body_.store(sink.access, row, body_.values(sink.value, row));
                }
            }
        }
        source_.close();
    }

    Body& body_;
    Source& source_;
    const Form& form_;
    const Tiling& tiling_;
    std::vector<int> stages_;
    Tiles tiles_;
};

}  // namespace

void emitReduce(Body& body) { ReduceEmitter(body).emit(); }

}  // namespace anyfire::gpu
