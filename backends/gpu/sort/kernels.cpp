#include "gpu/sort/kernels.hpp"

#include "gpu/dialect.hpp"
#include "system/text.hpp"

namespace anyfire::gpu {
namespace {

constexpr const char* common = R"(
typedef $Key Key;
typedef $Count Count;
typedef struct {
  s64 keysOffset, sortedOffset, positionsOffset, sortedPositionsOffset;
  s64 length, columns, segments, segmentLength;
  u64 flip, filler;
  s64 pass;
} Job;
#define THREADS $threads
#define ITEMS $items
#define TILE (THREADS * ITEMS)
#define PASSES $passes
#define POSITIONS $positions
#define LOOKS_BACK $looksBack
#define PARAMETERS const GLOBAL Key* keys, GLOBAL Key* sorted, const GLOBAL u32* positions, \
  GLOBAL u32* sortedPositions, GLOBAL Count* histogram, GLOBAL Count* tileCounts, const Job job
#define EACH_ITEM $unroll for (s32 i = 0; i < ITEMS; ++i)
#define EACH_DIGIT for (s32 digit = THREAD; digit < 256; digit += THREADS)
FUNCTION Key rankOf(Key key, Key flip) {
  $rank
  return rank ^ flip;
}
#define DIGIT(key, pass) ((u32)(rankOf(key, (Key)job.flip) >> 8 * (s32)(pass)) & 255)
)";

// Both zeros get one rank, -Inf gets 0, and every NaN gets the last.
constexpr const char* floatRank = R"(Key magnitude = key & ($sign - 1);
  Key rank = magnitude > $infinity ? (Key)~(Key)0 : key & $sign ? $infinity - magnitude : $infinity + magnitude;)";

// The same order in fewer steps: NVIDIA's addition leaves one zero, and one NaN, which is positive.
// The bias gives the filler, NaN or else -Inf, the last value of every digit.
constexpr const char* cudaFloatRank =
    R"(s32 bits = __float_as_int(__fadd_rn(__int_as_float(key), 0.0f)), sign = bits >> 31;
  Key rank = 0x80000000u - (flip & 0x800000) + ((bits & 0x7fffffff) ^ sign) - sign;)";

// Each key counts those of its run that go before it. Runs then merge in pairs: a key moves on by
// as many places as the other run has keys before it, which a binary search finds.
constexpr const char* mergeKernel = R"(
#define RUN 8
#define AT (i * THREADS + (s32)THREAD)
#define GOES_BEFORE(theirs, own, winsTies) (((theirs) < (own)) | (((theirs) == (own)) & (winsTies)))
KERNEL(THREADS) sort_by_merging(PARAMETERS) {
  LOCAL Key ranks[TILE + RUN];
  LOCAL u16 origins[TILE];
  AWAIT_PREVIOUS();
  const s32 length = job.length, columnsPerGroup = TILE / length;
  const s64 start = (s64)GROUP * columnsPerGroup * length;
  const s32 count = min((s64)columnsPerGroup * length, job.columns * length - start);
  keys += job.keysOffset + start;
  Key rank[ITEMS];
  s32 position[ITEMS], origin[ITEMS], place[ITEMS];
  EACH_ITEM {
    rank[i] = rankOf(keys[min(AT, count - 1)], (Key)job.flip);
    origin[i] = position[i] = (u32)AT % (u32)length;
  }
  EACH_ITEM ranks[AT] = rank[i];
  BARRIER();
  EACH_ITEM {
    const s32 own = position[i] % RUN, size = length - position[i] + own;
    place[i] = AT - own;
    for (s32 other = 0; other < min(RUN, length); ++other) {
      const Key theirs = ranks[AT - own + other];
      place[i] += (other < size) & GOES_BEFORE(theirs, rank[i], other < own);
    }
  }
  for (s32 width = RUN;; width *= 2) {
    BARRIER();
    EACH_ITEM if (AT < count) { ranks[place[i]] = rank[i]; origins[place[i]] = origin[i]; }
    BARRIER();
    EACH_ITEM origin[i] = origins[AT];
    if (width >= length) break;
    s32 found[ITEMS], end[ITEMS];
    EACH_ITEM {
      const s32 first = AT - position[i], other = (position[i] & -width) ^ width;
      rank[i] = ranks[AT];
      found[i] = first + other;
      end[i] = AT < count ? first + min(other + width, length) : 0;
      place[i] = AT - (position[i] & width) - found[i];
    }
    for (s32 step = width; step > 0; step /= 2) {
      EACH_ITEM {
        const s32 next = found[i] + step;
        const Key theirs = ranks[min(next, TILE) - 1];
        if ((next <= end[i]) & GOES_BEFORE(theirs, rank[i], (position[i] & width) != 0)) found[i] = next;
      }
    }
    EACH_ITEM place[i] += found[i];
  }
  EACH_ITEM if (AT < count) {
    sorted[job.sortedOffset + start + AT] = keys[AT - position[i] + origin[i]];
#if POSITIONS
    sortedPositions[job.sortedPositionsOffset + start + AT] = origin[i];
#endif
  }
}
)";

constexpr const char* histogramKernel = R"(
#define COUNTED (LOOKS_BACK ? PASSES : 1)
#define COPIES (8 / COUNTED)
KERNEL(THREADS) sort_histogram(PARAMETERS) {
  LOCAL u32 bins[COUNTED * 256 * COPIES];
  AWAIT_PREVIOUS();
  const s64 column = GROUP / (u32)job.segments, begin = GROUP % (u32)job.segments * job.segmentLength;
  const s32 count = min(job.segmentLength, job.length - begin);
  keys += job.keysOffset + column * job.length + begin;
  for (s32 i = THREAD; i < COUNTED * 256 * COPIES; i += THREADS) bins[i] = 0;
  BARRIER();
  for (s32 at = THREAD; at < count; at += TILE) {
    Key own[ITEMS];
    EACH_ITEM own[i] = keys[min(at + i * THREADS, count - 1)];
    EACH_ITEM {
      if (at + i * THREADS < count) {
#pragma unroll
        for (s32 pass = 0; pass < COUNTED; ++pass) {
          const u32 digit = DIGIT(own[i], LOOKS_BACK ? pass : job.pass);
          ATOMIC_ADD(bins + (pass * 256 + digit) * COPIES + THREAD % COPIES, 1u);
        }
      }
    }
  }
  BARRIER();
  for (s32 bin = THREAD; bin < COUNTED * 256; bin += THREADS) {
    Count total = 0;
    for (s32 copy = 0; copy < COPIES; ++copy) total += bins[bin * COPIES + copy];
#if LOOKS_BACK
    if (total != 0) ATOMIC_ADD(histogram + column * PASSES * 256 + bin, total);
#else
    histogram[(s64)GROUP * 256 + bin] = total;
#endif
  }
}
)";

// A team is 32 threads that rank their keys together. On CUDA it is a warp.
constexpr const char* cudaTeams = R"(
#define TEAM_BARRIER() __syncwarp()
#define TEAM_MEMORY
#define START_TEAMS()
FUNCTION u32 peersOf(u32 digit) {
  u32 peers = ~0u;
#pragma unroll
  for (s32 bit = 0; bit < 8; ++bit) {
    u32 alike;
    asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                 "vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
                 : "=r"(alike) : "r"(digit), "r"(1u << bit));
    peers &= alike;
  }
  return peers;
}
#define FIND_PEERS(peers, digit) peers = peersOf(digit)
#define FORGET_PEERS(digit)
// Replaces the 256 counts by the sum of those before each.
template <class T> FUNCTION void sumEarlier(T* counts) {
  if (THREAD < 32) {
    T own[8], total = 0;
#pragma unroll
    for (s32 i = 0; i < 8; ++i) { own[i] = total; total += counts[THREAD * 8 + i]; }
    T running = total;
#pragma unroll
    for (s32 distance = 1; distance < 32; distance *= 2) {
      const T earlier = __shfl_up_sync(~0u, running, distance);
      if (THREAD >= distance) running += earlier;
    }
#pragma unroll
    for (s32 i = 0; i < 8; ++i) counts[THREAD * 8 + i] = running - total + own[i];
  }
}
#define SUM_EARLIER(T, counts) BARRIER(); sumEarlier(counts); BARRIER()
)";

constexpr const char* openClTeams = R"(
#define TEAM_BARRIER() BARRIER()
#define TEAM_MEMORY LOCAL u32 voters[TEAMS * 256]; LOCAL Count blockSums[16];
#define START_TEAMS() for (s32 i = THREAD; i < TEAMS * 256; i += THREADS) voters[i] = 0
#define FIND_PEERS(peers, digit) \
  atomic_or(voters + THREAD / 32 * 256 + digit, 1u << THREAD % 32); \
  BARRIER(); \
  peers = voters[THREAD / 32 * 256 + digit]
#define FORGET_PEERS(digit) voters[THREAD / 32 * 256 + digit] = 0
#define SUM_EARLIER(T, counts) \
  BARRIER(); \
  for (s32 block = THREAD; block < 16; block += THREADS) { \
    T total = 0; \
    for (s32 i = block * 16; i < block * 16 + 16; ++i) { T own = counts[i]; counts[i] = total; total += own; } \
    blockSums[block] = total; \
  } \
  BARRIER(); \
  EACH_DIGIT for (s32 block = 0; block < digit / 16; ++block) counts[digit] += blockSums[block]; \
  BARRIER()
)";

// Expects own[], and with positions origin[], and leaves them in `tile` in the order of one digit.
// The key at (team, item, lane) comes before those of later teams, items and lanes.
constexpr const char* declareTile = R"(
  LOCAL Key tile[TILE];
#if POSITIONS
  LOCAL u32 tileOrigins[TILE];
  u32 origin[ITEMS];
#endif
  LOCAL u16 teamCounts[TEAMS * 256];
  LOCAL u32 tileStarts[256];
  TEAM_MEMORY
  Key own[ITEMS];
  const s32 first = THREAD / 32 * 32 * ITEMS + THREAD % TEAM;
  AWAIT_PREVIOUS();
  START_TEAMS();)";

constexpr const char* orderTile = R"(
    for (s32 i = THREAD; i < TEAMS * 256; i += THREADS) teamCounts[i] = 0;
    BARRIER();
    u32 place[ITEMS];
    IN_LOCAL u16* counts = teamCounts + THREAD / 32 * 256;
    EACH_ITEM {
      const u32 digit = DIGIT(own[i], pass);
      u32 peers;
      FIND_PEERS(peers, digit);
      const u32 rank = counts[digit] + POPCOUNT(peers & ((1u << THREAD % 32) - 1));
      TEAM_BARRIER();
      if (peers >> THREAD % 32 == 1) { counts[digit] = rank + 1; FORGET_PEERS(digit); }
      TEAM_BARRIER();
      place[i] = digit << 16 | rank;
    }
    BARRIER();
    EACH_DIGIT {
      u32 total = 0;
      for (s32 team = 0; team < TEAMS; ++team) {
        const u32 count = teamCounts[team * 256 + digit];
        teamCounts[team * 256 + digit] = total;
        total += count;
      }
      tileStarts[digit] = total;
      $counted
    }
    SUM_EARLIER(u32, tileStarts);
    EACH_ITEM {
      const u32 digit = place[i] >> 16, at = tileStarts[digit] + counts[digit] + (place[i] & 0xffff);
      tile[at] = own[i];
#if POSITIONS
      tileOrigins[at] = origin[i];
#endif
    })";

constexpr const char* wholeKernel = R"(
KERNEL(THREADS) sort_in_group(PARAMETERS) {$declareTile
  const s32 count = job.length;
  const s64 start = GROUP * job.length;
  for (s32 pass = 0; pass < PASSES; ++pass) {
    EACH_ITEM {
      const s32 at = first + i * TEAM;
      own[i] = pass > 0 ? tile[at] : at < count ? keys[job.keysOffset + start + at] : (Key)job.filler;
#if POSITIONS
      origin[i] = pass > 0 ? tileOrigins[at] : at;
#endif
    }$orderTile
    BARRIER();
  }
  for (s32 at = THREAD; at < count; at += THREADS) {
    sorted[job.sortedOffset + start + at] = tile[at];
#if POSITIONS
    sortedPositions[job.sortedPositionsOffset + start + at] = tileOrigins[at];
#endif
  }
}
)";

constexpr const char* distributeKernel = R"(
#define OWN_TOTAL ((Count)1 << (8 * sizeof(Count) - 2))
#define RUNNING_TOTAL (2 * OWN_TOTAL)
#define DEPTH 4
$head sort_distribute(PARAMETERS) {
  LOCAL Count starts[256], targets[256];$declareTile
  const s32 pass = job.pass, segment = GROUP % (u32)job.segments;
  const s64 column = GROUP / (u32)job.segments, start = column * job.length;
  keys += job.keysOffset + start;
  sorted += job.sortedOffset + start;
#if LOOKS_BACK
  volatile Count* published = tileCounts + (s64)GROUP * 256;
  if (segment == 0) {
    EACH_DIGIT starts[digit] = histogram[(column * PASSES + pass) * 256 + digit];
    SUM_EARLIER(Count, starts);
  }
  const s64 begin = (s64)segment * TILE;
  {
#else
  EACH_DIGIT {
    Count total = 0;
    for (s32 other = 0; other < job.segments; ++other) {
      if (other == segment) targets[digit] = total;
      total += histogram[(column * job.segments + other) * 256 + digit];
    }
    starts[digit] = total;
  }
  SUM_EARLIER(Count, starts);
  EACH_DIGIT starts[digit] += targets[digit];
  const s64 end = min((segment + 1) * job.segmentLength, job.length);
  for (s64 begin = segment * job.segmentLength; begin < end; begin += TILE) {
#endif
    const s32 count = min((s64)TILE, job.length - begin);
    EACH_ITEM {
      const s32 at = first + i * TEAM;
      own[i] = at < count ? (keys + begin)[at] : (Key)job.filler;
#if POSITIONS
      origin[i] = pass > 0 && at < count ? (positions + job.positionsOffset + start + begin)[at] : (u32)begin + at;
#endif
    }$orderTile
    EACH_DIGIT {
      const u32 total = (digit == 255 ? TILE : tileStarts[digit + 1]) - tileStarts[digit];
#if LOOKS_BACK
      Count before = segment == 0 ? starts[digit] : 0;
      for (s32 back = 1; back <= segment;) {
        Count seen[DEPTH];
#pragma unroll
        for (s32 i = 0; i < DEPTH; ++i) seen[i] = (published + digit)[-256 * (s64)min(back + i, segment)];
        bool goesOn = true;
#pragma unroll
        for (s32 i = 0; i < DEPTH; ++i) {
          goesOn &= seen[i] != 0;
          if (goesOn) {
            before += seen[i] & (OWN_TOTAL - 1);
            goesOn = seen[i] < RUNNING_TOTAL;
            back = goesOn ? back + 1 : segment + 1;
          }
        }
      }
      published[digit] = RUNNING_TOTAL | (before + total);
#else
      const Count before = starts[digit];
      starts[digit] = before + total;
#endif
      targets[digit] = before - tileStarts[digit];
    }
    BARRIER();
    EACH_ITEM {
      const s32 at = i * THREADS + THREAD;
      const Key key = tile[at];
      const Count target = targets[DIGIT(key, pass)] + at;
      if (at < count) sorted[target] = key;
#if POSITIONS
      if (at < count) (sortedPositions + job.sortedPositionsOffset + start)[target] = tileOrigins[at];
#endif
    }
  }
}
)";

constexpr const char* teamShape = R"(
#define TEAM (THREADS < 32 ? THREADS : 32)
#define TEAMS (THREADS / TEAM)
)";

uint64_t signOf(afp_type type) { return uint64_t{1} << (8 * afp_size_of(type) - 1); }

/// 0 for an integer type.
uint64_t infinityOf(afp_type type) {
    switch (type) {
        case AFP_F16: return 0x7c00;
        case AFP_F32: return 0x7f800000;
        case AFP_F64: return 0x7ff0000000000000;
        default: return 0;
    }
}

// A b8 is a char, and sorts as one.
bool isSignedKey(afp_type type) { return isSignedInteger(type) || type == AFP_B8; }

std::string rankStatement(afp_type type) {
    const auto literal = [](uint64_t bits) { return text("(Key){:#x}ul", bits); };
    if (infinityOf(type) != 0) {
        return expand(floatRank,
                      {{"sign", literal(signOf(type))}, {"infinity", literal(infinityOf(type))}});
    }
    return text("Key rank = key ^ {};", literal(isSignedKey(type) ? signOf(type) : 0));
}

}  // namespace

uint64_t lastKey(afp_type type, bool descending) {
    const uint64_t sign = signOf(type);
    if (infinityOf(type) != 0) {
        return descending ? sign | infinityOf(type) : sign - 1;
    }
    const uint64_t rank = descending ? 0 : ~uint64_t{0};
    return isSignedKey(type) ? rank ^ sign : rank;
}

const char* entryName(SortStep step) {
    constexpr const char* names[] = {"sort_by_merging", "sort_in_group", "sort_histogram",
                                     "sort_distribute"};
    return names[static_cast<int>(step)];
}

std::string sortSource(const SortForm& form, const Traits& traits) {
    const bool isCuda = traits.dialect == Dialect::Cuda;
    const size_t keyBytes = afp_size_of(form.keyType);
    std::string source =
        prelude(traits) +
        expand(common, {{"Key", typeName(unsignedOfSize(keyBytes))},
                        {"Count", form.isWide != 0 ? "u64" : "u32"},
                        {"threads", text("{}", form.groupSize)},
                        {"items", text("{}", form.keysPerThread)},
                        {"passes", text("{}", keyBytes)},
                        {"positions", text("{}", form.hasPositions)},
                        {"looksBack", text("{}", form.looksBack)},
                        {"unroll", traits.isCpu ? "" : R"(_Pragma("unroll"))"},
                        {"rank", isCuda && form.keyType == AFP_F32 ? cudaFloatRank
                                                                   : rankStatement(form.keyType)}});
    if (form.step == SortStep::Merge) {
        return source + mergeKernel;
    }
    if (form.step == SortStep::Histogram) {
        return source + histogramKernel;
    }
    const bool publishes = form.step == SortStep::Distribute && form.looksBack != 0;
    const std::string order = expand(
        orderTile,
        {{"counted", publishes ? "if (segment > 0) published[digit] = OWN_TOTAL | total;" : ""}});
    const std::string head =
        isCuda ? R"(extern "C" __global__ void __launch_bounds__(THREADS, 3))" : "KERNEL(THREADS)";
    return source + teamShape + (isCuda ? cudaTeams : openClTeams) +
           expand(form.step == SortStep::Whole ? wholeKernel : distributeKernel,
                  {{"declareTile", declareTile}, {"orderTile", order}, {"head", head}});
}

}  // namespace anyfire::gpu
