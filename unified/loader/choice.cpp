#include "loader/choice.hpp"

#include <climits>

#include "common/error.hpp"

namespace anyfire::loader {
namespace {

constexpr size_t maxChoiceBytes = 1024;
constexpr size_t maxNameBytes = 64;

[[noreturn]] void refuse(std::string_view source, std::string_view choice) {
    fail(AF_ERR_ARG, text("{}: got '{}', wanted a backend such as cuda, opencl or cpu, one of its "
                          "devices such as opencl:1, a list such as cuda,cpu, or auto",
                          source, system::clip(system::printable(choice), 200)));
}

}  // namespace

bool isBackendName(std::string_view name) {
    return !name.empty() && name.size() <= maxNameBytes &&
           name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
}

std::vector<Wish> parseChoice(std::string_view source, std::string_view choice) {
    if (choice.size() > maxChoiceBytes) {
        refuse(source, choice.substr(0, maxChoiceBytes));
    }
    // Spaces part the items of a list, except around a colon.
    Strings pieces = system::split(system::lowercase(system::unquote(choice)), ":");
    for (std::string& piece : pieces) {
        piece = std::string(system::trim(piece));
    }
    std::vector<Wish> wishes;
    for (const std::string& item : system::splitList(system::join(pieces, ":"), ",; \t")) {
        const size_t colon = item.find(':');
        Wish wish{item.substr(0, colon)};
        if (wish.backend.starts_with("af_backend_")) {
            wish.backend.erase(0, std::string_view("af_backend_").size());
        }
        const bool automatic = wish.backend == "auto" || wish.backend == "default";
        if (colon != std::string::npos) {
            const int64_t device = system::parseInteger(item.substr(colon + 1)).value_or(-1);
            if (device < 0 || device > INT_MAX || automatic) {
                refuse(source, choice);
            }
            wish.device = static_cast<int>(device);
        }
        if (!isBackendName(wish.backend)) {
            refuse(source, choice);
        }
        wishes.push_back(automatic ? Wish() : wish);
    }
    if (wishes.empty()) {
        refuse(source, choice);
    }
    return wishes;
}

Wish parseWish(std::string_view source, std::string_view choice) {
    const std::vector<Wish> wishes = parseChoice(source, choice);
    if (wishes.size() > 1 || wishes.front().backend.empty()) {
        fail(AF_ERR_ARG,
             text("{}: got '{}', wanted one backend's name", source, system::printable(choice)));
    }
    return wishes.front();
}

}  // namespace anyfire::loader
