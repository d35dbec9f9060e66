#include "gpu/emit/operations.hpp"

#include <algorithm>

namespace anyfire::gpu {
namespace {

constexpr const char* expressions[] = {
#define AFP_OP(name, arity, domain, result, cost, cpu, gpu) gpu,
#include <anyfire/ops.def>
#undef AFP_OP
};

/// The body of a function of `a` and `b` that the op table calls. OpenCL C has no overloading, so
/// it is defined for each type $T, with $U its unsigned twin and $bits its width.
struct Helper {
    std::string_view name;
    const char* forFloats;
    const char* forSigned;
    const char* forUnsigned;
};

constexpr const char* shiftLeft = "return ($U)b < $bits ? ($T)(($U)a << b) : 0;";

constexpr Helper helpers[] = {
    {"divide", "return a / b;", "return b == 0 ? 0 : b == -1 ? ($T)(0 - ($U)a) : a / b;",
     "return b == 0 ? 0 : a / b;"},
    {"modulo", "return fmod(a, b);", "return b == 0 ? a : b == -1 ? 0 : a % b;",
     "return b == 0 ? a : a % b;"},
    {"least", "return fmin(a, b);", "return a < b ? a : b;", "return a < b ? a : b;"},
    {"greatest", "return fmax(a, b);", "return a > b ? a : b;", "return a > b ? a : b;"},
    {"hypot",  // CUDA's overflows beside the largest double.
     "const $T x = fabs(a), y = fabs(b);\n"
     "  return y < x * 0x1p-30f ? x : x < y * 0x1p-30f ? y : hypot(a, b);",
     nullptr, nullptr},
    {"power", "return pow(a, b);",
     "if (b < 0 && a != 1 && a != -1) return 0;\n"
     "  $U r = 1;\n"
     "  for ($U x = a, n = b < 0 ? b & 1 : b; n != 0; n >>= 1, x *= x) r *= n & 1 ? x : 1;\n"
     "  return r;",
     "$U r = 1;\n"
     "  for (; b != 0; b >>= 1, a *= a) r *= b & 1 ? a : 1;\n"
     "  return r;"},
    {"shiftLeft", nullptr, shiftLeft, shiftLeft},
    {"shiftRight", nullptr, "return a >> (($U)b < $bits ? b : $bits - 1);",
     "return b < $bits ? a >> b : 0;"},
};

constexpr const char* philoxDefinition = R"(FUNCTION uint4 $name(u64 key, u64 counter) {
  u32 k0 = (u32)key, k1 = (u32)(key >> 32);
  uint4 c;
  c.x = (u32)counter; c.y = (u32)(counter >> 32); c.z = 0; c.w = 0;
#pragma unroll
  for (int turn = 0; turn < 10; ++turn) {
    const u32 x = c.x, z = c.z;
    c.x = MUL_HIGH(0xCD9E8D57u, z) ^ c.y ^ k0; c.y = 0xCD9E8D57u * z;
    c.z = MUL_HIGH(0xD2511F53u, x) ^ c.w ^ k1; c.w = 0xD2511F53u * x;
    k0 += 0x9E3779B9u; k1 += 0xBB67AE85u;
  }
  return c;
})";

constexpr const char* pickLong = R"(FUNCTION u64 $name(uint4 c, u32 place) {
  return place == 0 ? (u64)c.y << 32 | c.x : (u64)c.w << 32 | c.z;
})";

constexpr const char* pickShort = R"(FUNCTION $T $name(uint4 c, u32 place) {
  u32 bit = place * $bits;
  return ($T)((bit < 64 ? (bit < 32 ? c.x : c.y) : (bit < 96 ? c.z : c.w)) >> bit % 32);
})";

std::string defineFor(Source& source, std::string_view stem, afp_type type,
                      std::string_view definition) {
    const size_t bytes = afp_size_of(type);
    return source.define(text("{}_{}", stem, typeName(type)),
                         expand(definition, {{"T", typeName(type)},
                                             {"U", typeName(unsignedOfSize(bytes))},
                                             {"bits", text("{}", 8 * bytes)}}));
}

std::string definePair(Source& source, afp_type part) {
    const char* type = typeName(part == AFP_F32 ? AFP_C32 : AFP_C64);
    return defineFor(source, "pair", part,
                     expand("FUNCTION $P $name($T a, $T b) { $P z; z.x = a; z.y = b; return z; }",
                            {{"P", type}}));
}

/// The name under which `name` is called for this type.
std::string resolve(Source& source, std::string_view name, afp_type type) {
    if (name == "pair") {
        return definePair(source, type);
    }
    const auto* helper = std::find_if(std::begin(helpers), std::end(helpers),
                                      [&](const Helper& each) { return each.name == name; });
    if (helper == std::end(helpers)) {
        return std::string(name);
    }
    const char* forIntegers = isSignedInteger(type) ? helper->forSigned : helper->forUnsigned;
    const char* body = isFloat(type) ? helper->forFloats : forIntegers;
    return defineFor(source, name, type, text("FUNCTION $T $name($T a, $T b) {{\n  {}\n}}", body));
}

std::string fromHalf(Source& source, const std::string& value) {
    const char* definition =
        source.isCuda()
            ? R"(FUNCTION f32 $name(u16 a) { f32 r; asm("cvt.f32.f16 %0, %1;" : "=f"(r) : "h"(a)); return r; })"
            : "FUNCTION f32 $name(u16 a) { return vload_half(0, (const half*)&a); }";
    return text("{}({})", source.define("fromHalf", definition), value);
}

std::string toHalf(Source& source, const std::string& value) {
    const char* definition =
        source.isCuda()
            ? R"(FUNCTION u16 $name(f32 a) { u16 r; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(r) : "f"(a)); return r; })"
            : "FUNCTION u16 $name(f32 a) { u16 r; vstore_half_rte(a, 0, (half*)&r); return r; }";
    return text("{}({})", source.define("toHalf", definition), value);
}

std::string truncate(Source& source, const std::string& value, afp_type from, afp_type to) {
    if (afp_size_of(to) < 4) {
        return text("({})({})", typeName(to), truncate(source, value, from, AFP_S32));
    }
    const bool isLong = afp_size_of(to) == 8;
    const char* sign = isSignedInteger(to) ? "" : "u";
    const std::string converted =
        source.isCuda() ? text("__{}2{}{}_rz({})", from == AFP_F32 ? "float" : "double", sign,
                               isLong ? "ll" : "int", value)
                        : text("convert_{}{}_sat({})", sign, isLong ? "long" : "int", value);
    // Only this one of NVIDIA's conversions makes 0 of a NaN by itself.
    if (source.isCuda() && from == AFP_F32 && !isLong) {
        return converted;
    }
    return text("({0} != {0} ? 0 : {1})", value, converted);
}

}  // namespace

std::string apply(Source& source, afp_op operation, afp_type type,
                  std::span<const std::string> operands) {
    std::string pattern = expressions[operation];
    if (const size_t call = pattern.find('('); call != std::string::npos) {
        pattern.replace(0, call, resolve(source, pattern.substr(0, call), type));
    }
    // Signed overflow is undefined in both languages, and unsigned arithmetic gives the same bits.
    const bool wraps =
        operation == AFP_OP_add || operation == AFP_OP_sub || operation == AFP_OP_mul;
    const bool asUnsigned = wraps && isSignedInteger(type);
    std::array<std::string, 3> names;
    for (size_t place = 0; place < operands.size(); ++place) {
        names[place] = asUnsigned
                           ? cast(source, operands[place], type, unsignedOfSize(afp_size_of(type)))
                           : operands[place];
    }
    return expand(pattern,
                  {{"a", names[0]}, {"b", names[1]}, {"c", names[2]}, {"T", typeName(type)}});
}

std::string cast(Source& source, const std::string& value, afp_type from, afp_type to) {
    if (from == AFP_F16 && to != AFP_F16) {
        return cast(source, fromHalf(source, value), AFP_F32, to);
    }
    if (to == AFP_B8) {
        return text("({} != 0)", value);
    }
    if (from == to) {
        return value;
    }
    if (to == AFP_F16) {
        return toHalf(source, cast(source, value, from, AFP_F32));
    }
    if (isFloat(from) && !isFloat(to)) {
        return truncate(source, value, from, to);
    }
    return text("({}){}{}", typeName(to), from == AFP_B8 ? "(s8)" : "", value);
}

std::string bitcast(Source& source, const std::string& value, afp_type from, afp_type to) {
    if (!isFloat(from) && !isFloat(to)) {
        return text("({})({})", typeName(to), value);
    }
    const std::string definition =
        expand("FUNCTION $T $name($F a) { union { $F from; $T to; } u; u.from = a; return u.to; }",
               {{"F", typeName(from)}});
    return text("{}({})", defineFor(source, text("{}_as", typeName(from)), to, definition), value);
}

std::string zero(Source& source, afp_type type) {
    if (isComplex(type)) {
        return definePair(source, type == AFP_C32 ? AFP_F32 : AFP_F64) + "(0, 0)";
    }
    return text("({})0", typeName(type));
}

std::string philox(Source& source, const std::string& key, const std::string& counter) {
    return text("{}({}, {})", source.define("philox", philoxDefinition), key, counter);
}

std::string pickRandom(Source& source, afp_type type, const std::string& bits,
                       const std::string& place) {
    const char* definition = afp_size_of(type) == 8 ? pickLong : pickShort;
    return text("{}({}, {})", defineFor(source, "pick", type, definition), bits, place);
}

}  // namespace anyfire::gpu
