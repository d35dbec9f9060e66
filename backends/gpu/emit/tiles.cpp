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

Tiles::Tiles(Body& body) : body_(body), source_(body.source()), tiling_(body.form().tiling) {
    placeThread(source_, tiling_);
    placeGroup(source_, tiling_);
    for (int place = 0; place < tiling_.block; ++place) {
        Chunk row;
        if (tiling_.outer.count > 0 || tiling_.keptThreads() > 1) {
            const std::string index =
                source_.let("Index", text("(outerGroup * {} + {}) * {} + across", tiling_.block,
                                          place, tiling_.keptThreads()));
            row.outerValid = source_.let("bool", text("{} < {}", index, number(OuterChunks)));
            body.locate(row, tiling_.outer,
                        source_.let("Index", text("min({}, {} - 1)", index, number(OuterChunks))));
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
        if (step >= certain) {
            chunk.innerValid = source_.let("bool", text("{} < end", chunk.index));
            chunk.index = source_.let("Index", text("min({}, end - 1)", chunk.index));
        }
        body_.locate(chunk, tiling_.inner, chunk.index);
    }
    return made;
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
