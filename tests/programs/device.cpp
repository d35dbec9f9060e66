#include "tests/programs/device.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <stdexcept>

#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace anyfire::programs {
namespace {

const afp_plugin* table = nullptr;
afp_device* opened = nullptr;

struct Seen {
    std::string blockers;
    uint32_t devices = 0;
    uint32_t defaultDevice = 0;
    std::string description;
};

afp_report reportInto(Seen& seen) {
    const auto ignore = [](void*, const auto*...) {};
    const auto finding = [](void* context, const afp_finding* found) {
        if (found->blocks != 0) {
            static_cast<Seen*>(context)->blockers += text("{}: {}\n", found->cause, found->summary);
        }
    };
    const auto device = [](void* context, const afp_device_info* info) {
        Seen& list = *static_cast<Seen*>(context);
        if (info->is_default != 0 || list.devices == 0) {
            list.defaultDevice = list.devices;
            list.description = text("{} ({})", info->name, info->compute);
        }
        ++list.devices;
    };
    return {sizeof(afp_report),
            &seen,
            finding,
            device,
            ignore,
            ignore,
            ignore,
            ignore,
            ignore,
            ignore,
            ignore};
}

afp_memory borrow(void*, size_t bytes) {
    afp_memory memory = nullptr;
    return table->allocate(opened, bytes, &memory) == AFP_OK ? memory : nullptr;
}

void giveBack(void*, afp_memory memory) { table->release(opened, memory); }

/// The folders that ANYFIRE_PLUGIN_PATH names, or else this tree's.
system::Strings pluginFolders() {
    const system::Strings named = system::pathListVariable("ANYFIRE_PLUGIN_PATH");
    const std::string tree = system::parentOf(system::parentOf(system::realPath("/proc/self/exe")));
    return named.empty() ? system::Strings{tree + "/lib/anyfire"} : named;
}

std::optional<std::string> findPlugin(const std::string& name) {
    for (const std::string& folder : pluginFolders()) {
        if (std::string path = text("{}/libaf{}.so", folder, name); system::exists(path)) {
            return path;
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<std::string> openPlugin(const std::string& name) {
    const std::optional<std::string> path = findPlugin(name);
    if (!path) {
        return text("there is no libaf{}.so in {}", name, system::join(pluginFolders(), " or "));
    }
    void* library = dlopen(path->c_str(), RTLD_NOW);
    if (library == nullptr) {
        throw std::runtime_error(dlerror());
    }
    table = reinterpret_cast<decltype(&anyfire_plugin)>(dlsym(library, AFP_ENTRY_NAME))();

    Seen seen;
    const afp_report report = reportInto(seen);
    const afp_open_request request = {sizeof(request), AFP_OPEN_CONTACT};
    static const afp_host host = {sizeof(host), nullptr, borrow, giveBack};
    if (table->open(&request, &report) != AFP_OK ||
        table->open_device(seen.defaultDevice, &host, &report, &opened) != AFP_OK) {
        return seen.blockers.empty() ? table->last_error() : seen.blockers;
    }
    std::printf("Testing %s on %s\n", name.c_str(), seen.description.c_str());
    return std::nullopt;
}

const afp_plugin& plugin() { return *table; }

afp_device* device() { return opened; }

bool isCpuPlugin() { return std::string(table->name) == "cpu"; }

void check(afp_result result) {
    if (result != AFP_OK) {
        throw std::runtime_error(table->last_error());
    }
}

DeviceBuffers::DeviceBuffers(std::vector<Buffer> buffers) : buffers_(std::move(buffers)) {
    for (const Buffer& buffer : buffers_) {
        afp_memory memory = nullptr;
        check(table->allocate(opened, buffer.bytes.size(), &memory));
        pointers_.push_back({memory, buffer.margin});
        check(table->copy_to_device(opened, memory, 0, buffer.bytes.data(), buffer.bytes.size()));
    }
}

DeviceBuffers::~DeviceBuffers() {
    for (const afp_pointer& pointer : pointers_) {
        table->release(opened, pointer.memory);
    }
}

const std::vector<Buffer>& DeviceBuffers::download() {
    for (size_t index = 0; index < buffers_.size(); ++index) {
        std::vector<unsigned char>& bytes = buffers_[index].bytes;
        check(table->copy_to_host(opened, bytes.data(), pointers_[index].memory, 0, bytes.size()));
    }
    return buffers_;
}

void launch(const Case& test, const std::vector<afp_pointer>& pointers) {
    const afp_program program = test.program();
    afp_prepared* prepared = nullptr;
    check(table->prepare(opened, &program, &prepared));
    const afp_arguments arguments = {pointers.data(), test.scalars().data()};
    const afp_result result = table->launch(prepared, &arguments);
    table->discard(prepared);
    check(result);
}

std::vector<Buffer> run(const Case& test) {
    DeviceBuffers buffers(test.buffers());
    launch(test, buffers.pointers());
    return buffers.download();
}

}  // namespace anyfire::programs
