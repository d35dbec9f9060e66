#include "gpu/emit/look_back.hpp"

#include "gpu/plan/schedules.hpp"

namespace anyfire::gpu {
namespace {

// Each 32 bits of a state travel in one 64-bit word with the status, so no fence is needed.
// A warp reads several tiles to a lane at once, or it would fall ever further behind the others.
constexpr const char* definition =
    R"(enum { UNKNOWN, OWN_TOTAL, RUNNING_TOTAL, DEPTH = $depth, WORDS = sizeof($State) / 4 };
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
  $State before = $identity;
  for (s32 nearest = tile - 1 - (s32)THREAD * DEPTH;; nearest -= 32 * DEPTH) {
    $State window;
    bool isComplete, isWaiting;
    u32 complete, waiting;
    do {
      $State states[DEPTH];
      u32 statuses[DEPTH];
#pragma unroll
      for (int i = 0; i < DEPTH; ++i) statuses[i] = peek(slots + (s64)max(nearest - i, 0) * WORDS, states[i]);
      window = $identity;
      isComplete = nearest < 0;
      isWaiting = false;
#pragma unroll
      for (int i = 0; i < DEPTH; ++i) {
        if (!isComplete) {
          window = merge$State(states[i], window);
          isWaiting |= statuses[i] == UNKNOWN;
          isComplete = statuses[i] == RUNNING_TOTAL || nearest == i;
        }
      }
      complete = __ballot_sync(~0u, isComplete);
      waiting = __ballot_sync(~0u, isWaiting);
      if ($sleep && (waiting & (complete ^ (complete - 1)))) __nanosleep($sleep);
    } while (waiting & (complete ^ (complete - 1)));
    if (complete & ((1u << THREAD) - 1)) window = $identity;
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
      $State earlier = shuffle(window, THREAD + distance);
      if (THREAD + distance < 32) window = merge$State(earlier, window);
    }
    before = merge$State(shuffle(window, 0), before);
    if (complete) return before;
  }
})";

}  // namespace

void publishTileTotal(Source& source, const Total& total) {
    defineShuffle(source);
    source.define("lookBack", expand(definition, {{"State", total.fold.stateType()},
                                                  {"depth", text("{}", tune("DEPTH", 1))},
                                                  {"sleep", text("{}", tune("SLEEP", 0))},
                                                  {"identity", total.fold.identity()}}));
    source.line("u64* slots = scratch + (s64)outerGroup * {} * WORDS;", number(Splits));
    source.line("if (THREAD == 0) publish(slots + (s64)split * WORDS, {}, OWN_TOTAL);", total.name);
}

std::string lookBack(Source& source, const Total& total) {
    const std::string& type = total.fold.stateType();
    const std::string shared = source.localArray(type, 1);
    source.open("if (THREAD < {})", warpSize);
    const std::string before = source.variable(type, "lookBack(slots, split)");
    source.open("if (THREAD == 0)");
    source.line("publish(slots + (s64)split * WORDS, {}, RUNNING_TOTAL);",
                total.fold.merge(before, total.name));
    source.line("{}[0] = {};", shared, before);
    source.close();
    source.close();
    source.line("BARRIER();");
    return source.variable(type, shared + "[0]");
}

}  // namespace anyfire::gpu
