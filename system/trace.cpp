#include "system/trace.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "system/environment.hpp"
#include "system/strings.hpp"

namespace anyfire {
namespace {

constexpr unsigned bit(Topic topic) { return static_cast<unsigned>(topic); }

constexpr unsigned everything =
    bit(Topic::Load) | bit(Topic::Compile) | bit(Topic::Launch) | bit(Topic::Memory);

struct Word {
    std::string_view name;
    unsigned topics;
};

// A topic's own name comes first; the last five are ArrayFire's module names.
constexpr Word words[] = {
    {"load", bit(Topic::Load)},
    {"compile", bit(Topic::Compile)},
    {"launch", bit(Topic::Launch)},
    {"memory", bit(Topic::Memory)},
    {"all", everything},
    {"1", everything},
    {"on", everything},
    {"yes", everything},
    {"true", everything},
    {"0", 0},
    {"off", 0},
    {"no", 0},
    {"false", 0},
    {"unified", bit(Topic::Load)},
    {"platform", bit(Topic::Load)},
    {"jit", bit(Topic::Compile)},
    {"kernel", bit(Topic::Launch)},
    {"mem", bit(Topic::Memory)},
};

std::string_view nameOf(Topic topic) {
    return std::find_if(std::begin(words), std::end(words),
                        [&](const Word& word) { return word.topics == bit(topic); })
        ->name;
}

}  // namespace

TraceSetting parseTraceSetting(std::string_view setting) {
    TraceSetting result;
    for (const std::string& name : system::splitList(system::lowercase(setting), ",; ")) {
        const Word* word = std::find_if(std::begin(words), std::end(words),
                                        [&](const Word& known) { return known.name == name; });
        if (word == std::end(words)) {
            result.unknownWord = name;
        } else {
            result.topics |= word->topics;
        }
    }
    return result;
}

unsigned readTracedTopics() {
    const TraceSetting ours = parseTraceSetting(system::variable("ANYFIRE_TRACE").value_or(""));
    if (!ours.unknownWord.empty()) {
        writeTrace(Topic::Load,
                   text("ANYFIRE_TRACE: '{}' is none of load, compile, launch, memory and all, "
                        "so everything is traced",
                        system::printable(ours.unknownWord)));
        return everything;
    }
    return ours.topics | parseTraceSetting(system::variable("AF_TRACE").value_or("")).topics;
}

void writeTrace(Topic topic, const std::string& line) {
    // The monotonic clock is shared by the library, its plugins and the probe process.
    const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
    const std::string whole =
        text("[anyfire {:.6f} {} {}] {}\n", now.count(), syscall(SYS_gettid), nameOf(topic), line);
    std::fwrite(whole.data(), 1, whole.size(), stderr);
}

}  // namespace anyfire
