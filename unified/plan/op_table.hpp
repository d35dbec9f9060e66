// What the front needs of the op table.
#pragma once

#include <anyfire/plugin/program.h>

#include <array>
#include <string_view>

namespace anyfire::plan {

struct OpInfo {
    enum class Domain { INTEGER, FLOAT, NUMBER, TRUTH, PAIR };
    enum class Result { SAME, TRUTH, PART, PAIR };
    enum class Cost { CHEAP, COSTLY };

    std::string_view name;
    int arity;
    Domain domain;
    Result result;
    Cost cost;
};

inline constexpr std::array<OpInfo, AFP_OP_COUNT> opTable{{
#define AFP_OP(name, arity, domain, result, cost, ...) \
    {#name, arity, OpInfo::Domain::domain, OpInfo::Result::result, OpInfo::Cost::cost},
#include <anyfire/ops.def>
#undef AFP_OP
}};

}  // namespace anyfire::plan
