#include "gpu/emit/tiles.hpp"

namespace anyfire::gpu {
namespace {

void placeThread(Source& source, const Tiling& tiling) {
    if (tiling.rowThreads == 1) {
        source.line("const s32 along = 0, across = THREAD;");
    } else if (tiling.keptThreads() == 1) {
        source.line("const s32 along = THREAD, across = 0;");
    } else if (tiling.isRowFastest != 0) {
        source.line("const s32 along = THREAD % {0}, across = THREAD / {0};", tiling.rowThreads);
    } else {
        source.line("const s32 along = THREAD / {0}, across = THREAD % {0};", tiling.keptThreads());
    }
}

void placeGroup(Source& source, const Tiling& tiling) {
    const bool isSplit = tiling.joining != Joining::None || tiling.schedule == Schedule::Map ||
                         tiling.schedule == Schedule::Bins;
    if (!isSplit) {
        source.line("const Index outerGroup = GROUP, split = 0, begin = 0;");
        source.line("Index end = {};", number(InnerChunks));
        return;
    }
    if (tiling.outer.count == 0) {
        source.line("const Index outerGroup = 0, split = GROUP;");
    } else if (tiling.joining == Joining::Cluster) {
        source.line("const Index outerGroup = GROUP / {0}, split = GROUP % {0};",
                    tiling.clusterSize);
    } else {
        source.line("const Index outerGroup = GROUP % (u32){0}, split = GROUP / (u32){0};",
                    number(OuterGroups));
    }
    if (tiling.isResident != 0) {
        source.line("const Index begin = split * {}, end = {};", tiling.tileChunks(),
                    number(InnerChunks));
    } else {
        source.line("const Index begin = split * {};", number(SegmentChunks));
        source.line("Index end = begin + min({}, {} - begin);", number(SegmentChunks),
                    number(InnerChunks));
    }
}

}  // namespace

Confined confine(Source& source, const std::string& place, const std::string& last,
                 bool mayBeNegative) {
    const std::string within = text("{} <= {}", place, last);
    const std::string nearest = text("min({}, {})", place, last);
    if (!mayBeNegative) {
        return {source.let("Index", nearest), source.let("bool", within)};
    }
    return {source.let("Index", text("max({}, (Index)0)", nearest)),
            source.let("bool", text("({}) & ({} >= 0)", within, place))};
}

Tiles::Tiles(Body& body) : body_(body), source_(body.source()), tiling_(body.form().tiling) {
    placeThread(source_, tiling_);
    placeGroup(source_, tiling_);
    for (int place = 0; place < tiling_.block; ++place) {
        Chunk row;
        if (tiling_.outer.count > 0 || tiling_.keptThreads() > 1) {
            const std::string index = source_.let(
                "Index", text("(outerGroup * {} + {}) * {} + across - {}", tiling_.block, place,
                              tiling_.keptThreads() - tiling_.overlap, tiling_.overlap));
            const Confined confined =
                confine(source_, index, number(OuterChunks) + " - 1", tiling_.overlap != 0);
            row.outerValid = confined.wasWithin;
            row.stripPlace = "across";
            body.locate(row, tiling_.outer, confined.place);
        }
        rows_.push_back(row);
    }
}

std::vector<Chunk> Tiles::chunks(const Chunk& row, const std::string& start, int distance,
                                 int certain) {
    std::vector<Chunk> made(tiling_.unroll, row);
    for (int step = 0; step < tiling_.unroll; ++step) {
        Chunk& chunk = made[step];
        chunk.tileStart = source_.let("Index", start);
        chunk.step = step;
        chunk.index = source_.let("Index", text("{} + {}", chunk.tileStart, step * distance));
        if (tiling_.isRagged != 0) {
            placeRagged(chunk, step * distance);
            continue;
        }
        body_.locate(chunk, tiling_.inner, chunk.index);
        if (step >= certain) {
            chunk.innerValid = hasRoom(chunk.tileStart, "end", step * distance);
            chunk.laneValid.assign(chunk.lanes, chunk.innerValid);
        }
    }
    return made;
}

// The steps share one subtraction, and each compares with a constant.
std::string Tiles::hasRoom(const std::string& start, const std::string& end, int distance) {
    const std::string room = source_.let("Index", text("{} - {}", end, start));
    return source_.let("bool", text("{} > {}", room, distance));
}

void Tiles::placeRagged(Chunk& chunk, int chunksAhead) {
    const int lanes = tiling_.lanes;
    const bool isShifted = tiling_.aligningAccess != AFP_NONE;
    std::string first = text("{} * {}", chunk.tileStart, lanes);
    if (isShifted) {
        const AccessForm& access = body_.form().accesses[tiling_.aligningAccess];
        first += text(" - ({} & {})", body_.offset(access, chunk, 0), lanes - 1);
    }
    first = source_.let("Index", first);
    const std::string extent = number(numberOf(tiling_.laneAxis, AxisNumber::Extent));
    chunk.laneAxis = tiling_.laneAxis;
    chunk.lanes = lanes;
    chunk.at[chunk.laneAxis] = source_.let("Index", text("{} + {}", first, chunksAhead * lanes));
    chunk.innerValid = hasRoom(first, extent, chunksAhead * lanes);
    for (int lane = 0; lane < lanes; ++lane) {
        const std::string hasBegun =
            isShifted && chunksAhead == 0 ? text("{} >= {}", first, -lane) : "";
        chunk.laneValid.push_back(
            both(hasRoom(first, extent, chunksAhead * lanes + lane), hasBegun));
    }
}

std::vector<Chunk> Tiles::residentChunks(const Chunk& row) {
    return chunks(row, "begin + along", tiling_.rowThreads, 0);
}

void Tiles::openLoop() {
    source_.line("#pragma unroll 1");
    source_.open("for (Index at = begin + along; at < end; at += {})", tiling_.tileChunks());
    if (source_.isCuda()) {
        // Else the compiler keeps a running pointer for each access, which costs more than it
        // saves.
        source_.line(R"(asm("" : "+{}"(at));)", body_.form().signature.isWide != 0 ? 'l' : 'r');
    }
}

}  // namespace anyfire::gpu
