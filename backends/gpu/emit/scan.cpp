// Scans, and compaction, which scans its flags to find where each value goes.
#include "gpu/emit/emit.hpp"
#include "gpu/emit/look_back.hpp"
#include "gpu/emit/tiles.hpp"
#include "gpu/plan/schedules.hpp"

namespace anyfire::gpu {
namespace {

/// A thread's share of a tile, for one row.
struct Strand {
    /// For each chunk: its points' states, and the merged states of the tile's earlier chunks.
    std::vector<Names> states;
    Names before;
    std::string tileTotal;
};

Fold foldOf(Source& source, const Form& form) {
    const afp_sink& sink = form.sinks.front();
    if (sink.kind == AFP_COMPACT) {
        return {source, AFP_S32, AFP_SUM};
    }
    return {source, form.values[sink.value].type, sink.combiner,
            sink.flag != AFP_NONE ? Tag::Restart : Tag::None};
}

class ScanEmitter {
  public:
    explicit ScanEmitter(Body& body)
        : body_(body),
          source_(body.source()),
          tiling_(body.form().tiling),
          sink_(body.form().sinks.front()),
          fold_(foldOf(source_, body.form())),
          rowFold_(compacts() && body.form().signature.isWide != 0 ? Fold(source_, AFP_S64, AFP_SUM)
                                                                   : fold_),
          tiles_(body),
          writes_(tiling_.joining == Joining::SecondLaunch ? "phase == 1" : "") {}

    void emit() {
        sources_ = body_.sourcesOf({sink_.value, sink_.flag});
        body_.hoist(sources_, tiles_.rows());
        for (int lane = 0; lane < tiling_.outerLanes(); ++lane) {
            carried_.push_back(
                {rowFold_, source_.variable(rowFold_.stateType(), rowFold_.identity())});
        }
        if (tiling_.joining == Joining::SecondLaunch) {
            mergeEarlierSegments();
        }
        if (tiling_.isResident != 0) {
            takeTile("begin");
        } else {
            source_.line("#pragma unroll 1");
            source_.open("for (Index at = begin; at < end; at += {})", tiling_.tileChunks());
            takeTile("at");
            source_.close();
        }
        if (tiling_.joining == Joining::SecondLaunch) {
            for (size_t lane = 0; lane < carried_.size(); ++lane) {
                source_.line("if (phase == 0 && along == 0) {} = {};", part("split", lane),
                             carried_[lane].name);
            }
        }
        if (compacts()) {
            const std::string isLast = text("THREAD == 0 && split == {} - 1", number(Splits));
            body_.store(sink_.count_access, Chunk(), {carried_.front().name},
                        both(isLast, writes_));
        }
    }

  private:
    bool compacts() const { return sink_.kind == AFP_COMPACT; }

    bool isStriped() const { return tiling_.isStriped != 0; }

    /// Where the first launch leaves a segment's total.
    std::string part(const std::string& segment, size_t lane) const {
        return text("((GLOBAL {}*)scratch)[((outerGroup * {} + {}) * {} + across) * {} + {}]",
                    rowFold_.stateType(), number(Splits), segment, tiling_.keptThreads(),
                    carried_.size(), lane);
    }

    void mergeEarlierSegments() {
        source_.line("const Index earlier = phase == 1 ? split : 0, run = (earlier + {}) / {};",
                     tiling_.rowThreads - 1, tiling_.rowThreads);
        source_.open("for (Index i = along * run; i < min(earlier, (along + 1) * run); ++i)");
        for (size_t lane = 0; lane < carried_.size(); ++lane) {
            source_.line("{} = {};", carried_[lane].name,
                         rowFold_.merge(carried_[lane].name, part("i", lane)));
        }
        source_.close();
        const std::vector<Prefix> prefixes = scanThreads(source_, tiling_, carried_);
        for (size_t lane = 0; lane < carried_.size(); ++lane) {
            source_.line("{} = {};", carried_[lane].name, prefixes[lane].whole);
        }
    }

    void takeTile(const std::string& start) {
        const Chunk& row = tiles_.rows().front();
        const std::vector<Chunk> chunks =
            isStriped() ? tiles_.chunks(row, start + " + along", tiling_.rowThreads, 0)
                        : tiles_.chunks(row, text("{} + along * {}", start, tiling_.unroll), 1, 0);
        body_.preload(sources_, chunks);
        if (tiling_.joining == Joining::LookBack) {
            prefetchLaterTile();
        }
        std::vector<Strand> strands = scanTile(chunks);

        if (compacts()) {
            stageValues(chunks, strands.front());
        }
        if (tiling_.joining == Joining::LookBack) {
            source_.line("{} = {};", carried_.front().name,
                         lookBack(source_, tiling_, {rowFold_, strands.front().tileTotal}));
        } else if (compacts()) {
            source_.line("BARRIER();");
        }
        if (compacts()) {
            writeStagedValues(strands.front());
        } else {
            writeRunningValues(chunks, strands);
        }
        for (size_t lane = 0; lane < strands.size(); ++lane) {
            source_.line("{} = {};", carried_[lane].name,
                         rowFold_.merge(carried_[lane].name, strands[lane].tileTotal));
        }
    }

    // Memory then stays busy while groups wait for one another.
    void prefetchLaterTile() {
        Chunk chunk = tiles_.rows().front();
        const std::string index =
            source_.let("Index", text("begin + {} / {} * {} + (s32)THREAD * {} / {}",
                                      source_.traits().computeUnits, number(OuterGroups),
                                      tiling_.tileChunks(), tiling_.unroll, tiling_.keptThreads()));
        chunk.innerValid = index + " < end - 1";
        body_.locate(chunk, tiling_.inner, index);
        body_.prefetch(sources_, chunk);
    }

    std::string stateOf(const Chunk& chunk, int lane) {
        const std::string flag =
            sink_.flag == AFP_NONE ? "" : body_.value(sink_.flag, chunk, lane) + " != 0";
        if (compacts()) {
            return source_.let(fold_.stateType(), both(chunk.innerValidAt(lane), flag));
        }
        // Chunks past the end need no mask: nothing that is written comes after them.
        std::string value = body_.value(sink_.value, chunk, lane);
        if (sink_.flag != AFP_NONE && (sink_.combiner == AFP_MIN || sink_.combiner == AFP_MAX)) {
            // A segment that starts with NaN starts from the identity.
            value = text("{0} == {0} ? {0} : {1}", value, fold_.identityValue());
        }
        if (tiling_.aligningAccess != AFP_NONE && chunk.step == 0) {
            value = text("{} ? ({}) : {}", chunk.laneValid[lane], value, fold_.identityValue());
        }
        return source_.let(fold_.stateType(), fold_.state(value, flag));
    }

    std::string mergeAll(const Names& states) {
        std::string merged = states.front();
        for (size_t place = 1; place < states.size(); ++place) {
            merged = source_.variable(fold_.stateType(), fold_.merge(merged, states[place]));
        }
        return merged;
    }

    std::vector<Strand> scanTile(const std::vector<Chunk>& chunks) {
        std::vector<Strand> strands(carried_.size());
        std::vector<Names> runs(strands.size());
        for (size_t lane = 0; lane < strands.size(); ++lane) {
            for (const Chunk& chunk : chunks) {
                Names& states = strands[lane].states.emplace_back();
                for (int step = 0; step < tiling_.innerLanes(); ++step) {
                    states.push_back(stateOf(chunk, static_cast<int>(lane) + step));
                }
                runs[lane].push_back(mergeAll(states));
            }
        }
        if (isStriped()) {
            const int count = tiling_.groupSize * tiling_.unroll;
            chunkTotals_ = source_.localArray(fold_.stateType(), count + count / warpSize);
            runs.front() = regroup(runs.front(), &ScanEmitter::stripedCell, &ScanEmitter::runCell);
        }

        std::vector<Total> totals;
        for (const Names& run : runs) {
            totals.push_back({fold_, mergeAll(run)});
        }
        const std::vector<Prefix> prefixes = scanThreads(source_, tiling_, totals);
        if (tiling_.joining == Joining::LookBack) {
            publishTileTotal(source_, tiling_, {rowFold_, prefixes.front().whole});
        }
        for (size_t lane = 0; lane < strands.size(); ++lane) {
            Strand& strand = strands[lane];
            strand.tileTotal = prefixes[lane].whole;
            strand.before = {prefixes[lane].before};
            for (int step = 1; step < tiling_.unroll; ++step) {
                strand.before.push_back(mergeAll({strand.before.back(), runs[lane][step - 1]}));
            }
        }
        if (isStriped()) {
            strands.front().before =
                regroup(strands.front().before, &ScanEmitter::runCell, &ScanEmitter::stripedCell);
        }
        return strands;
    }

    std::string stripedCell(int step) const {
        return text("across * {} + along + {}", tiling_.tileChunks(), step * tiling_.rowThreads);
    }

    std::string runCell(int step) const {
        return text("across * {} + along * {} + {}", tiling_.tileChunks(), tiling_.unroll, step);
    }

    using Cell = std::string (ScanEmitter::*)(int) const;

    /// Passes states from the threads that hold them one way to those that hold them the other. A
    /// thread writes only cells that it read last, so one barrier is enough.
    Names regroup(const Names& states, Cell from, Cell to) {
        const auto padded = [&](Cell cell, int step) {
            const std::string place = source_.let("u32", (this->*cell)(step));
            return text("{0}[{1} + {1} / {2}]", chunkTotals_, place, warpSize);
        };
        for (int step = 0; step < tiling_.unroll; ++step) {
            source_.line("{} = {};", padded(from, step), states[step]);
        }
        source_.line("BARRIER();");
        Names received;
        for (int step = 0; step < tiling_.unroll; ++step) {
            received.push_back(source_.variable(fold_.stateType(), padded(to, step)));
        }
        return received;
    }

    void writeRunningValues(const std::vector<Chunk>& chunks, const std::vector<Strand>& strands) {
        const char* type = typeName(body_.form().values[sink_.value].type);
        for (int step = 0; step < tiling_.unroll; ++step) {
            Names results;
            for (size_t lane = 0; lane < strands.size(); ++lane) {
                std::string running = mergeAll({carried_[lane].name, strands[lane].before[step]});
                for (const std::string& state : strands[lane].states[step]) {
                    std::string result = fold_.valueOf(running);
                    running = mergeAll({running, state});
                    if (sink_.kind == AFP_SCAN_INCLUSIVE) {
                        result = fold_.valueOf(running);
                    } else if (sink_.flag != AFP_NONE) {
                        result = source_.variable(type, text("{}.tag != 0 ? {} : {}", state,
                                                             fold_.identityValue(), result));
                    }
                    results.push_back(result);
                }
            }
            body_.store(sink_.access, chunks[step], results, writes_);
        }
    }

    // The chosen values close up in local memory, so that they reach global memory in whole lines.
    void stageValues(const std::vector<Chunk>& chunks, const Strand& strand) {
        staged_ = source_.localArray(typeName(body_.form().values[sink_.value].type),
                                     int64_t{tiling_.tileChunks()} * tiling_.lanes);
        for (int step = 0; step < tiling_.unroll; ++step) {
            const std::string place = source_.variable("s32", strand.before[step]);
            for (int lane = 0; lane < chunks[step].lanes; ++lane) {
                const std::string& isChosen = strand.states[step][lane];
                source_.line("if ({}) {}[{}] = {};", isChosen, staged_, place,
                             body_.value(sink_.value, chunks[step], lane));
                source_.line("{} += {};", place, isChosen);
            }
        }
    }

    void writeStagedValues(const Strand& strand) {
        const std::string target = body_.address(sink_.access, Chunk(), 0);
        source_.line("#pragma unroll 4");
        source_.line("for (s32 i = along; {}; i += {}) ({} + {})[i] = {}[i];",
                     both(writes_, "i < " + strand.tileTotal), tiling_.groupSize, target,
                     carried_.front().name, staged_);
        if (tiling_.isResident == 0) {
            source_.line("BARRIER();");
        }
    }

    Body& body_;
    Source& source_;
    const Tiling& tiling_;
    const afp_sink& sink_;
    /// Within a tile, and along the whole row, where a compaction's count may need more bits.
    Fold fold_;
    Fold rowFold_;
    Tiles tiles_;
    /// The first of two launches only finds each segment's total.
    std::string writes_;
    std::vector<int32_t> sources_;
    /// For each of the thread's rows, the merged state of the earlier tiles.
    std::vector<Total> carried_;
    std::string chunkTotals_;
    std::string staged_;
};

}  // namespace

void emitScan(Body& body) { ScanEmitter(body).emit(); }

}  // namespace anyfire::gpu
