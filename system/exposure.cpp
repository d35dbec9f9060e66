#include "system/exposure.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "system/files.hpp"
#include "system/library_search.hpp"
#include "system/ownership.hpp"
#include "system/text.hpp"

namespace anyfire::system {
namespace {

/// A folder such as /tmp, which must stay open.
bool isShared(const std::string& place) {
    struct stat facts {};
    return stat(place.c_str(), &facts) == 0 && (facts.st_mode & S_ISVTX);
}

}  // namespace

std::optional<Exposure> exposureOf(const Strings& files) {
    Strings places;
    for (const std::string& file : files) {
        for (const std::string& place : file.empty() ? Strings() : placesOpenToAnyone(file)) {
            addOnce(places, place);
        }
    }
    if (places.empty()) {
        return std::nullopt;
    }
    std::string command = "chmod go-w";
    for (const std::string& place : places) {
        command += " " + shellQuote(place);
    }
    const bool shared = std::any_of(places.begin(), places.end(), isShared);
    return Exposure{
        text("any user can write to {} ({})", places.front(), describeOwnership(places.front())),
        shared ? "Move it to a folder of your own" : command};
}

std::optional<Exposure> addedExposureOf(const Strings& files) {
    const std::optional<Exposure> exposure = exposureOf(files);
    const auto* self = reinterpret_cast<const void*>(&addedExposureOf);
    return exposure && !writableByAnyone(fileHolding(self)) ? exposure : std::nullopt;
}

}  // namespace anyfire::system
