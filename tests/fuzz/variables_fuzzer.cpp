#include "common/error.hpp"
#include "fuzzer.hpp"
#include "loader/choice.hpp"
#include "loader/settings.hpp"
#include "system/environment.hpp"
#include "system/trace.hpp"

namespace anyfire::fuzz {

std::vector<std::string> seeds() {
    return {"cuda",          " \"OpenCL : 1, cpu\"\r\n", "cuda:2147483647;auto", "load,jit mem",
            "~/a b:'/ü/':.", "\xef\xbb\xbf 2.5"};
}

void feed(std::string_view bytes) {
    const std::string value(bytes.substr(0, bytes.find('\0')));
    try {
        for (const loader::Wish& wish : loader::parseChoice("the choice", value)) {
            require(wish.backend.find_first_of("/.") == std::string::npos, "a name is no path");
            require(wish.device >= loader::anyDevice, "a device's number is not negative");
        }
    } catch (const Error& error) {
        require(system::printable(error.what()) == error.what(), "a refusal can be printed");
    }
    parseTraceSetting(value);

    constexpr const char* name = "ANYFIRE_PROBE_TIMEOUT";
    setenv(name, value.c_str(), 1);
    require(loader::probeDeadline().count() > 0, "the deadline is in the future");
    for (const std::string& path : system::pathListVariable(name)) {
        require(!path.empty(), "no path is empty");
    }
    const std::string quoted = system::shellQuote(value);
    require(system::printable(quoted) == quoted, "a quoted word can be printed");
}

}  // namespace anyfire::fuzz
