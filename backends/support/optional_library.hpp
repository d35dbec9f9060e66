// A maths library that loads on first use. Without it, only its own functions fail.
#pragma once

#include <anyfire/plugin/status.h>

#include <span>

#include "support/library.hpp"
#include "support/report.hpp"

namespace anyfire::support {

struct OptionalLibrary {
    /// Its name as a component.
    const char* title;
    /// The files that can serve, the best first.
    std::span<const char* const> sonames;
    /// Names one file to use instead.
    const char* variable;
    const char* functionsLost;
    const char* installation;
    /// Throws Failure(AFP_OUT_OF_MEMORY) if loading the file would need more than is left.
    void (*requireRoom)(const std::string& file) = nullptr;

    /// Throws Failure(AFP_UNAVAILABLE) with the cause and the fix. `bind` looks up what it needs in
    /// each candidate, and throws a Failure to pass over one.
    void load(void (*bind)(const Library&, void* context), void* context) const;

    /// Functions(library) for the first library that has them all.
    template <class Functions>
    Functions* load() const {
        Functions* functions = nullptr;
        const auto bind = [](const Library& library, void* result) {
            *static_cast<Functions**>(result) = new Functions(library);
        };
        load(bind, &functions);
        return functions;
    }

    struct Trial {
        std::string path;
        std::string version;
    };

    /// Reports the component. Only a thorough look loads it, by calling `trial`.
    void report(const Report& report, afp_open_depth depth, Trial (*trial)(),
                const char* causeIfFatal = nullptr) const;
};

}  // namespace anyfire::support
