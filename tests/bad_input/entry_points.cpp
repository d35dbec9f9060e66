#include "entry_points.hpp"

#include <limits>
#include <sstream>
#include <utility>

#include "public_headers.inc"

namespace anyfire::test {
namespace {

template <class T>
T convert(Argument argument) {
    if constexpr (std::is_pointer_v<T>) {
        return reinterpret_cast<T>(argument);
    } else {
        return static_cast<T>(argument);
    }
}

template <class T>
Parameter parameterOf(std::istream& declarations) {
    std::string declaration;
    std::getline(declarations >> std::ws, declaration, ',');
    const size_t space = declaration.rfind(' ');
    Parameter parameter{declaration.substr(0, space), declaration.substr(space + 1)};
    parameter.isEnum = std::is_enum_v<T>;
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
        parameter.isInteger = true;
        parameter.largest = std::numeric_limits<std::make_signed_t<T>>::max();
    }
    return parameter;
}

template <class... Types, size_t... Places>
af_err invoke(af_err (*function)(Types...), [[maybe_unused]] const Arguments& arguments,
              std::index_sequence<Places...>) {
    return function(convert<Types>(arguments[Places])...);
}

template <class... Types>
EntryPoint describe(const char* name, af_err (*function)(Types...), const char* parameters) {
    std::istringstream declarations(parameters);
    const auto caller = [](void (*erased)(), const Arguments& arguments) {
        return invoke(reinterpret_cast<af_err (*)(Types...)>(erased), arguments,
                      std::index_sequence_for<Types...>());
    };
    return {name,
            {parameterOf<Types>(declarations)...},
            reinterpret_cast<void (*)()>(function),
            caller};
}

}  // namespace

const std::vector<EntryPoint>& entryPoints() {
    static const std::vector<EntryPoint> all = [] {
        std::vector<EntryPoint> table;
#define ENTRY_POINT(name, parameters) table.push_back(describe(#name, name, parameters));
#include "entry_points.inc"
#undef ENTRY_POINT
        return table;
    }();
    return all;
}

}  // namespace anyfire::test
