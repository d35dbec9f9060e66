#include "gpu/emit/quotients.hpp"

#include <algorithm>

#include "gpu/plan/schedules.hpp"

namespace anyfire::gpu {
namespace {

// One Newton step and one exact remainder, as the compiler's own sequences have. They round
// correctly unless something overflows, which leaves NaN, or is so small that the remainder is
// inexact. Each test fails for both.
constexpr const char* division = R"(FUNCTION f32 $name(f32 a, f32 b, bool& isExact) {
  f32 r;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(b));
  r = fma(r, fma(-b, r, 1.0f), r);
  f32 q = a * r;
  q = fma(r, fma(-b, q, a), q);
  isExact &= (fabs(a) >= 0x1p-100f) & (fabs(r) >= 0x1p-100f) & (fabs(q) >= 0x1p-100f);
  return q;
}
static __device__ __noinline__ f32 $nameInFull(f32 a, f32 b) { return a / b; })";

constexpr const char* squareRoot = R"(FUNCTION f32 $name(f32 a, bool& isExact) {
  f32 r;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(a));
  f32 s = a * r;
  s = fma(fma(-s, s, a), 0.5f * r, s);
  isExact &= s >= 0x1p-50f;
  return s;
}
static __device__ __noinline__ f32 $nameInFull(f32 a) { return sqrt(a); })";

void writeForAllPoints(Body& body, int32_t id, std::span<const Chunk> chunks) {
    Source& source = body.source();
    const afp_value& value = body.form().values[id];
    const bool divides = value.code == AFP_OP_div;
    const std::string name = divides ? "quotient" : "root";
    source.define(name, expand(divides ? division : squareRoot, {{"nameInFull", name + "InFull"}}));

    std::string isExact;
    Names corrections;
    for (const Chunk& chunk : chunks) {
        for (int lane = 0; lane < chunk.lanes; ++lane) {
            if (body.isKnown(id, chunk, lane)) {
                continue;
            }
            std::string operands = body.value(value.operands[0], chunk, lane);
            if (divides) {
                operands += ", " + body.value(value.operands[1], chunk, lane);
            }
            if (isExact.empty()) {
                isExact = source.variable("bool", "true");
            }
            const std::string result =
                source.variable("f32", text("{}({}, {})", name, operands, isExact));
            body.bind(id, chunk, lane, result);
            corrections.push_back(text("{} = {}InFull({});", result, name, operands));
        }
    }
    if (!corrections.empty()) {
        source.open("if (__builtin_expect(!{}, 0))", isExact);
        for (const std::string& correction : corrections) {
            source.line("{}", correction);
        }
        source.close();
    }
}

}  // namespace

std::span<const Chunk> batchAt(const Tiling& tiling, const std::vector<Chunk>& chunks, int step) {
    constexpr int points = 4;
    const int steps = std::max(points / (tiling.lanes * tiling.block), 1);
    return std::span(chunks).subspan(step,
                                     step % steps == 0 ? std::min(steps, tiling.unroll - step) : 0);
}

void writeQuotients(Body& body, const std::vector<int32_t>& ids, std::span<const Chunk> chunks) {
    if (!body.source().isCuda() || chunks.empty() || chunks.size() * chunks.front().lanes == 1) {
        return;
    }
    for (const int32_t id : ids) {
        const afp_value& value = body.form().values[id];
        if (value.kind == AFP_APPLY && value.type == AFP_F32 &&
            (value.code == AFP_OP_div || value.code == AFP_OP_sqrt)) {
            writeForAllPoints(body, id, chunks);
        }
    }
}

}  // namespace anyfire::gpu
