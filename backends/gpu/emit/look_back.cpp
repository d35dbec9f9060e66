#include "gpu/emit/look_back.hpp"

namespace anyfire::gpu {
namespace {

// Each 32 bits of a state travel in one 64-bit word with the status, so no fence is needed.
constexpr const char* definition =
    R"(enum { UNKNOWN, OWN_TOTAL, RUNNING_TOTAL, WORDS = sizeof($State) / 4 };
FUNCTION void publish(volatile u64* slot, $State state, u64 status) {
  Words<$State> words;
  words.whole = state;
#pragma unroll
  for (int i = 0; i < WORDS; ++i) slot[i] = status << 32 | words.at[i];
}
FUNCTION u32 peek(volatile u64* slot, $State& state) {
  Words<$State> words;
  u32 status;
#pragma unroll
  for (int i = 0; i < WORDS; ++i) {
    u64 word = slot[i];
    words.at[i] = (u32)word;
    status = i == 0 || status == word >> 32 ? word >> 32 : UNKNOWN;
  }
  state = words.whole;
  return status;
}
FUNCTION $State $name(u64* slots, s32 tile) {
  const u32 lane = THREAD % 32;
  $State before = $identity;
  for (s32 other = tile - 1 - (s32)lane;; other -= 32) {
    $State window = $identity;
    u32 status = RUNNING_TOTAL, complete, waiting;
    do {
      if (other >= 0) status = peek(slots + (s64)other * WORDS, window);
      complete = __ballot_sync(~0u, status == RUNNING_TOTAL);
      waiting = __ballot_sync(~0u, status == UNKNOWN);
    } while (waiting & (complete ^ (complete - 1)));
    if (complete & ((1u << lane) - 1)) window = $identity;
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
      $State earlier = shuffle(window, lane + distance);
      if (lane + distance < 32) window = merge$State(earlier, window);
    }
    before = merge$State(shuffle(window, 0), before);
    if (complete) return before;
  }
})";

std::string slotsOf(const Tiling& tiling, const char* row) {
    return text("scratch + ((s64)outerGroup * {} + {}) * {} * WORDS", tiling.keptThreads(), row,
                number(Splits));
}

void publish(Source& source, const Tiling& tiling, const std::string& state, const char* status) {
    source.line("if (along == 0) publish({} + (s64)split * WORDS, {}, {});",
                slotsOf(tiling, "across"), state, status);
}

}  // namespace

void publishTileTotal(Source& source, const Tiling& tiling, const Total& total) {
    defineShuffle(source);
    source.define("lookBack", expand(definition, {{"State", total.fold.stateType()},
                                                  {"identity", total.fold.identity()}}));
    publish(source, tiling, total.name, "OWN_TOTAL");
}

std::string lookBack(Source& source, const Tiling& tiling, const Total& total) {
    const std::string& type = total.fold.stateType();
    const std::string shared = source.localArray(type, tiling.keptThreads());
    source.open("if (THREAD < {})", warpSize * tiling.keptThreads());
    const std::string found =
        source.variable(type, text("lookBack({}, split)", slotsOf(tiling, "THREAD / 32")));
    source.line("if (THREAD % 32 == 0) {}[THREAD / 32] = {};", shared, found);
    source.close();
    source.line("BARRIER();");
    std::string before = source.variable(type, shared + "[across]");
    publish(source, tiling, total.fold.merge(before, total.name), "RUNNING_TOTAL");
    return before;
}

}  // namespace anyfire::gpu
