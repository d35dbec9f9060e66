#include "gpu/emit/fold.hpp"

#include "gpu/emit/operations.hpp"

namespace anyfire::gpu {
namespace {

constexpr afp_op combinerOperations[] = {AFP_OP_add, AFP_OP_mul, AFP_OP_min, AFP_OP_max};
constexpr const char* combinerNames[] = {"Sum", "Product", "Min", "Max"};
constexpr const char* tagNames[] = {"", "At", "Since"};

// A maximum is at its first place, so any place beats this one.
constexpr const char* nowhere = "0xffffffffu";

constexpr const char* plainFold = R"(typedef $T $name;
FUNCTION $T merge$name($T a, $T b) { return $merge; })";

constexpr const char* taggedFold = R"(typedef struct { $T value; $U tag; } $name;
FUNCTION $name make$name($T value, $U tag) { $name s; s.value = value; s.tag = tag; return s; }
FUNCTION $name merge$name($name a, $name b) {
  $merge
})";

constexpr const char* mergePositions =
    "bool later = (b.value $beats a.value) | ((b.value == a.value) & (b.tag $ties a.tag));\n"
    "  return make$name(later ? b.value : a.value, later ? b.tag : a.tag);";

constexpr const char* mergeSegments =
    "$T joined = $joined;\n"
    "  return make$name(b.tag != 0 ? b.value : joined, a.tag | b.tag);";

constexpr const char* swapLoop = R"(FUNCTION void $name($space $T* target, $T value) {
  $U seen = *(volatile $space $U*)target, expected;
  do {
    expected = seen;
    $T merged = $merged;
    seen = $swap(($space $U*)target, expected, $mergedBits);
  } while (seen != expected);
})";

std::string identityOf(Source& source, afp_type type, afp_combiner combiner) {
    if (combiner == AFP_SUM || combiner == AFP_PRODUCT) {
        return text("({}){}", typeName(type), combiner == AFP_SUM ? 0 : 1);
    }
    const size_t bytes = afp_size_of(type);
    const uint64_t sign = uint64_t{1} << (8 * bytes - 1);
    uint64_t bits = 0;
    if (isFloat(type)) {
        const uint64_t infinity = type == AFP_F32 ? 0x7f800000 : 0x7ff0000000000000;
        bits = combiner == AFP_MIN ? infinity : infinity | sign;
    } else if (isSignedInteger(type)) {
        bits = combiner == AFP_MIN ? sign - 1 : sign;
    } else if (combiner == AFP_MIN) {
        bits = sign | (sign - 1);
    }
    return bitcast(source, text("{:#x}u{}", bits, bytes == 8 ? "l" : ""), unsignedOfSize(bytes),
                   type);
}

std::string combine(Source& source, afp_type type, afp_combiner combiner, const char* left,
                    const char* right) {
    const std::array<std::string, 2> operands = {left, right};
    return apply(source, combinerOperations[combiner], type, operands);
}

}  // namespace

Fold::Fold(Source& source, afp_type type, afp_combiner combiner, Tag tag)
    : type_(type),
      combiner_(combiner),
      tag_(tag),
      state_(text("{}{}_{}", combinerNames[combiner], tagNames[static_cast<int>(tag)],
                  typeName(type))),
      identityValue_(identityOf(source, type, combiner)) {
    std::string merge;
    if (tag == Tag::None) {
        merge = combine(source, type, combiner, "a", "b");
    } else if (tag == Tag::Position) {
        const bool isMin = combiner == AFP_MIN;
        merge = expand(mergePositions, {{"beats", isMin ? "<" : ">"}, {"ties", isMin ? ">" : "<"}});
    } else {
        merge = expand(mergeSegments,
                       {{"joined", combine(source, type, combiner, "a.value", "b.value")}});
    }
    const std::string definition =
        expand(tag == Tag::None ? plainFold : taggedFold, {{"merge", merge}});
    source.define(state_, expand(definition, {{"T", typeName(type)},
                                              {"U", typeName(unsignedOfSize(afp_size_of(type)))}}));
}

std::string Fold::identity() const {
    return state(identityValue_, tag_ == Tag::Position && combiner_ == AFP_MAX ? nowhere : "0");
}

std::string Fold::state(const std::string& value, const std::string& tag) const {
    return tag_ == Tag::None ? value : text("make{}({}, {})", state_, value, tag);
}

std::string Fold::merge(const std::string& earlier, const std::string& later) const {
    return text("merge{}({}, {})", state_, earlier, later);
}

std::string Fold::valueOf(const std::string& state) const {
    return tag_ == Tag::None ? state : state + ".value";
}

std::string Fold::positionOf(const std::string& state) const {
    return combiner_ == AFP_MAX ? text("{0}.tag == {1} ? 0 : {0}.tag", state, nowhere)
                                : state + ".tag";
}

std::string Fold::mergeAtomically(Source& source, std::string_view space,
                                  const std::string& pointer, const std::string& value) const {
    const bool isLong = afp_size_of(type_) == 8;
    const afp_type bits = unsignedOfSize(afp_size_of(type_));
    const bool hasAtomicSum = type_ != AFP_F64 || source.traits().architecture >= 60;
    if (source.isCuda() && combiner_ == AFP_SUM && type_ == AFP_F32) {
        // The hardware's sum flushes subnormals, which only a tiny term can meet or leave behind.
        return text(
            "if (fabsf({1}) >= 1e-30f) {{ atomicAdd({0}, {1}); }} else if ({1} != 0) {{ {2} }}",
            pointer, value, mergeBySwapping(source, space, pointer, value));
    }
    if (source.isCuda() && combiner_ == AFP_SUM && hasAtomicSum) {
        const char* type = typeName(isFloat(type_) ? type_ : bits);
        return text("atomicAdd(({0}*)({1}), ({0}){2});", type, pointer, value);
    }
    if (!isFloat(type_) && combiner_ != AFP_PRODUCT && (source.isCuda() || !isLong)) {
        constexpr const char* cudaNames[] = {"atomicAdd", nullptr, "atomicMin", "atomicMax"};
        constexpr const char* openClNames[] = {"atomic_add", nullptr, "atomic_min", "atomic_max"};
        return text("{}({}, {});", (source.isCuda() ? cudaNames : openClNames)[combiner_], pointer,
                    value);
    }
    return mergeBySwapping(source, space, pointer, value);
}

std::string Fold::mergeBySwapping(Source& source, std::string_view space,
                                  const std::string& pointer, const std::string& value) const {
    const bool isLong = afp_size_of(type_) == 8;
    const afp_type bits = unsignedOfSize(afp_size_of(type_));
    const char* swap = "atomicCAS";
    if (!source.isCuda()) {
        swap = isLong ? "atom_cmpxchg" : "atomic_cmpxchg";
        if (isLong) {
            source.define("longAtomics",
                          "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable");
        }
    }
    const std::string definition =
        expand(swapLoop, {{"space", space},
                          {"T", typeName(type_)},
                          {"U", typeName(bits)},
                          {"swap", swap},
                          {"merged", merge(bitcast(source, "expected", bits, type_), "value")},
                          {"mergedBits", bitcast(source, "merged", type_, bits)}});
    return text("{}({}, {});", source.define(text("atomic{}_{}", state_, space), definition),
                pointer, value);
}

}  // namespace anyfire::gpu
