#include "gpu/dialect.hpp"

#include <algorithm>

#include "system/text.hpp"

namespace anyfire::gpu {
namespace {

constexpr const char* cudaPrelude = R"(typedef long long s64;
typedef unsigned long long u64;
typedef double f64;
#define KERNEL(size) extern "C" __global__ void __launch_bounds__(size)
#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define IN_LOCAL
#define LOCAL __shared__
#define THREAD threadIdx.x
#define GROUP blockIdx.x
#define BARRIER() __syncthreads()
#define MUL_HIGH __umulhi
#define POPCOUNT __popc
#define ATOMIC_ADD atomicAdd
)";

constexpr const char* openClPrelude = R"(#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double f64;
#endif
typedef long s64;
typedef ulong u64;
#define KERNEL(size) __kernel __attribute__((reqd_work_group_size(size, 1, 1))) void
#define FUNCTION static inline
#define GLOBAL __global
#define IN_LOCAL __local
#define LOCAL __local
#define THREAD ((u32)get_local_id(0))
#define GROUP ((u32)get_group_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define MUL_HIGH mul_hi
#define POPCOUNT popcount
#define ATOMIC_ADD atomic_add
)";

constexpr const char* sharedPrelude = R"(typedef signed char s8;
typedef unsigned char u8;
typedef short s16;
typedef unsigned short u16;
typedef int s32;
typedef unsigned int u32;
typedef float f32;
)";

// The next kernel may be placed once this one is past its own wait.
constexpr const char* awaitEarly =
    R"(#define AWAIT_PREVIOUS() asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory")
)";

struct TypeNames {
    const char* element;
    const char* packStem;
};

constexpr std::array<TypeNames, AFP_TYPE_COUNT> typeNames = {{
    {"f32", "float"},
    {"float2", nullptr},
    {"f64", "double"},
    {"double2", nullptr},
    {"u8", "uchar"},
    {"s32", "int"},
    {"u32", "uint"},
    {"u8", "uchar"},
    {"s64", "long"},
    {"u64", "ulong"},
    {"s16", "short"},
    {"u16", "ushort"},
    {"u16", "ushort"},
    {"s8", "char"},
}};

bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

}  // namespace

std::string prelude(const Traits& traits) {
    return text("{}{}{}", traits.dialect == Dialect::Cuda ? cudaPrelude : openClPrelude,
                sharedPrelude, startsEarly(traits) ? awaitEarly : "#define AWAIT_PREVIOUS()\n");
}

bool startsEarly(const Traits& traits) { return traits.architecture >= 90; }

const char* typeName(afp_type type) { return typeNames[type].element; }

std::string packName(Dialect dialect, afp_type type, int lanes) {
    const bool isLongLong = dialect == Dialect::Cuda && (type == AFP_S64 || type == AFP_U64);
    return text("{}{}{}", typeNames[type].packStem, isLongLong ? "long" : "", lanes);
}

afp_type unsignedOfSize(size_t bytes) {
    switch (bytes) {
        case 1: return AFP_U8;
        case 2: return AFP_U16;
        case 4: return AFP_U32;
        default: return AFP_U64;
    }
}

std::string expand(std::string_view pattern, Substitutions substitutions) {
    std::string result;
    for (size_t mark = pattern.find('$'); mark != std::string_view::npos;
         mark = pattern.find('$')) {
        result += pattern.substr(0, mark);
        size_t end = mark + 1;
        while (end < pattern.size() && isLetter(pattern[end])) {
            ++end;
        }
        const std::string_view name = pattern.substr(mark + 1, end - mark - 1);
        const auto* found = std::find_if(substitutions.begin(), substitutions.end(),
                                         [&](const auto& entry) { return entry.first == name; });
        result += found != substitutions.end() ? found->second : pattern.substr(mark, end - mark);
        pattern.remove_prefix(end);
    }
    return result += pattern;
}

}  // namespace anyfire::gpu
