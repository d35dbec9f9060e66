// The schedules whose points are independent of one another.
#include <algorithm>

#include "gpu/emit/emit.hpp"
#include "gpu/emit/fold.hpp"
#include "gpu/emit/quotients.hpp"
#include "gpu/emit/tiles.hpp"

namespace anyfire::gpu {
namespace {

std::vector<int32_t> sourcesOfSinks(const Body& body) {
    std::vector<int32_t> roots;
    for (const afp_sink& sink : body.form().sinks) {
        roots.push_back(sink.value);
        if (sink.kind != AFP_STORE) {
            roots.insert(roots.end(), {sink.flag, sink.index});
        }
    }
    return body.sourcesOf(roots);
}

/// One lane of a scatter.
struct Update {
    std::string condition;
    std::string index;
    std::string value;
};

Update updateOf(Body& body, const afp_sink& sink, const Chunk& chunk, int lane) {
    const std::string flag =
        sink.flag == AFP_NONE ? "" : body.value(sink.flag, chunk, lane) + " != 0";
    return {both(both(chunk.innerValidAt(lane), chunk.outerValid), flag),
            body.value(sink.index, chunk, lane), body.value(sink.value, chunk, lane)};
}

void scatter(Body& body, const afp_sink& sink, const Chunk& chunk) {
    Source& source = body.source();
    for (int lane = 0; lane < chunk.lanes; ++lane) {
        const Update update = updateOf(body, sink, chunk, lane);
        const std::string target =
            text("({} + {})", body.address(sink.access, chunk, lane), update.index);
        if (sink.kind == AFP_SCATTER) {
            source.line("{}*{} = {};", onlyIf(update.condition), target, update.value);
        } else {
            const Fold fold(source, body.form().values[sink.value].type, sink.combiner);
            source.line("{}{}", onlyIf(update.condition),
                        fold.mergeAtomically(source, "GLOBAL", target, update.value));
        }
    }
}

void writeSinks(Body& body, const std::vector<Chunk>& chunks) {
    const std::vector<int32_t> ids = sourcesOfSinks(body);
    body.preload(ids, chunks);
    for (const Chunk& chunk : chunks) {
        writeQuotients(body, ids, batchAt(body.form().tiling, chunks, chunk.step));
        for (const afp_sink& sink : body.form().sinks) {
            if (sink.kind == AFP_STORE) {
                body.store(sink.access, chunk, body.values(sink.value, chunk));
            } else {
                scatter(body, sink, chunk);
            }
        }
    }
}

/// A rectangle of the two inner axes, which a group reads along one and writes along the other.
class Rectangle {
  public:
    explicit Rectangle(Body& body) : source_(body.source()), tiling_(body.form().tiling) {
        source_.line("const u32 strip = GROUP / (u32){};", number(Splits));
        const int overlap = tiling_.overlap * tiling_.lanes;
        corner_[0] = source_.let("Index", text("(Index)(GROUP % (u32){}) * {} - {}", number(Splits),
                                               tiling_.sides[0] - overlap, overlap));
        corner_[1] = source_.let(
            "Index", text("(Index)(strip % (u32){}) * {}", number(OuterGroups), tiling_.sides[1]));
        body.locate(plane_, tiling_.outer,
                    source_.let("Index", text("strip / (u32){}", number(OuterGroups))));
    }

    /// The thread's chunks, when neighbouring threads run along side `fast`.
    std::vector<Chunk> chunksAlong(int fast) const {
        std::vector<Chunk> chunks(tiling_.unroll, plane_);
        for (int step = 0; step < tiling_.unroll; ++step) {
            Chunk& chunk = chunks[step];
            chunk.laneAxis = tiling_.inner.items[fast];
            chunk.lanes = tiling_.lanes;
            chunk.step = step;
            chunk.stripPlace = text("(u32){} / {}", within(0, fast, step), tiling_.lanes);
            place(chunk, fast, within(fast, fast, step), tiling_.lanes);
            place(chunk, 1 - fast, within(1 - fast, fast, step), 1);
        }
        return chunks;
    }

    /// Lines are padded, so that threads along either side meet different banks.
    int pitch(afp_type type) const {
        const int perBank = std::max(4 / static_cast<int>(afp_size_of(type)), 1);
        return tiling_.sides[0] +
               std::min(perBank * std::max(warpSize / tiling_.sides[1], 1), tiling_.sides[0] / 2);
    }

    std::string cell(afp_type type, const Chunk& chunk, int lane) const {
        const int fast = chunk.laneAxis == tiling_.inner.items[0] ? 0 : 1;
        return text("{} * {} + {} + {}", within(1, fast, chunk.step), pitch(type),
                    within(0, fast, chunk.step), fast == 0 ? lane : lane * pitch(type));
    }

  private:
    // The thread's part is written apart, so that the compiler sees what the steps have in common.
    std::string within(int side, int fast, int step) const {
        const int perLine = tiling_.sides[fast] / tiling_.lanes;
        const int first = step * tiling_.groupSize;
        return side == fast ? text("((s32)(THREAD % {} * {}) + {})", perLine, tiling_.lanes,
                                   first % perLine * tiling_.lanes)
                            : text("((s32)(THREAD / {}) + {})", perLine, first / perLine);
    }

    void place(Chunk& chunk, int side, const std::string& distance, int lanes) const {
        const int32_t axis = tiling_.inner.items[side];
        const std::string extent = number(numberOf(axis, AxisNumber::Extent));
        const std::string wanted = source_.let("Index", text("{} + {}", corner_[side], distance));
        const Confined confined = confine(source_, wanted, text("{} - {}", extent, lanes),
                                          side == 0 && tiling_.overlap != 0);
        chunk.innerValid = both(chunk.innerValid, confined.wasWithin);
        chunk.at[axis] = confined.place;
    }

    Source& source_;
    const Tiling& tiling_;
    std::array<std::string, 2> corner_;
    Chunk plane_;
};

}  // namespace

void emitMap(Body& body) {
    Tiles tiles(body);
    writeSinks(body, tiles.residentChunks(tiles.rows().front()));
}

void emitTranspose(Body& body) {
    Source& source = body.source();
    const Form& form = body.form();
    const Rectangle rectangle(body);
    std::vector<int32_t> loads;
    Names arrays;
    for (const int32_t id : sourcesOfSinks(body)) {
        const afp_value& value = form.values[id];
        if (value.kind == AFP_LOAD && value.operands[0] == AFP_NONE &&
            form.accesses[value.slot].isTransposed != 0) {
            loads.push_back(id);
            arrays.push_back(source.localArray(
                typeName(value.type), int64_t{rectangle.pitch(value.type)} * form.tiling.sides[1]));
        }
    }

    source.open("");
    const std::vector<Chunk> read = rectangle.chunksAlong(1);
    body.preload(loads, read);
    for (size_t item = 0; item < loads.size(); ++item) {
        for (const Chunk& chunk : read) {
            for (int lane = 0; lane < chunk.lanes; ++lane) {
                source.line("{}[{}] = {};", arrays[item],
                            rectangle.cell(form.values[loads[item]].type, chunk, lane),
                            body.value(loads[item], chunk, lane));
            }
        }
    }
    source.close();
    source.line("BARRIER();");

    const std::vector<Chunk> written = rectangle.chunksAlong(0);
    for (size_t item = 0; item < loads.size(); ++item) {
        const afp_type type = form.values[loads[item]].type;
        for (const Chunk& chunk : written) {
            for (int lane = 0; lane < chunk.lanes; ++lane) {
                const std::string element =
                    text("{}[{}]", arrays[item], rectangle.cell(type, chunk, lane));
                body.bind(loads[item], chunk, lane, source.variable(typeName(type), element));
            }
        }
    }
    writeSinks(body, written);
}

void emitBins(Body& body) {
    Source& source = body.source();
    const Tiling& tiling = body.form().tiling;
    const afp_sink& sink = body.form().sinks.front();
    const afp_type type = body.form().values[sink.value].type;
    const Fold fold(source, type, sink.combiner);
    Tiles tiles(body);
    const Chunk& row = tiles.rows().front();

    // A bin's copies lie side by side, so that threads that hit one bin meet different banks.
    const std::string bins = tiling.binCapacity != 0
                                 ? source.localArray(typeName(type), tiling.binCapacity)
                                 : source.launchSizedArray(typeName(type));
    source.line("const s32 span = {}, copies = {}, copy = along & (copies - 1);", number(BinSpan),
                number(BinCopies));
    source.line("#pragma unroll 1");
    source.line("for (s32 i = along; i < span * copies; i += {}) {}[i] = {};", tiling.groupSize,
                bins, fold.identity());
    source.line("BARRIER();");

    const std::vector<int32_t> ids = sourcesOfSinks(body);
    body.hoist(ids, tiles.rows());
    tiles.openLoop();
    const std::vector<Chunk> chunks = tiles.chunks(row, "at", tiling.rowThreads, 1);
    body.preload(ids, chunks);
    for (const Chunk& chunk : chunks) {
        writeQuotients(body, ids, batchAt(tiling, chunks, chunk.step));
        for (int lane = 0; lane < chunk.lanes; ++lane) {
            const Update update = updateOf(body, sink, chunk, lane);
            const std::string bin = text("{} + ((s32){} * copies + copy)", bins, update.index);
            source.line("{}{}", onlyIf(update.condition),
                        fold.mergeAtomically(source, "IN_LOCAL", bin, update.value));
        }
    }
    source.close();
    source.line("BARRIER();");

    source.open("for (s32 bin = along; bin < span; bin += {})", tiling.groupSize);
    const std::string total = source.variable(typeName(type), fold.identity());
    source.line("#pragma unroll 1");
    source.line("for (s32 i = 0; i < copies; ++i) {} = {};", total,
                fold.merge(total, bins + "[bin * copies + (i ^ copy)]"));
    const std::string target = body.address(sink.access, row, 0) + " + bin";
    source.line("if ({} != {}) {}", total, fold.identity(),
                fold.mergeAtomically(source, "GLOBAL", target, total));
    source.close();
}

}  // namespace anyfire::gpu
