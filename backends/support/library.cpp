#include "support/library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "support/failure.hpp"
#include "system/text.hpp"

namespace anyfire::support {

Library Library::open(const std::string& name) {
    void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle == nullptr) {
        throw Failure(AFP_UNAVAILABLE, dlerror());
    }
    return Library(handle);
}

void Library::close() const { dlclose(handle_); }

std::string Library::path() const {
    const link_map* map = nullptr;
    return dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

void* Library::findAddress(const char* name) const { return dlsym(handle_, name); }

void* Library::needAddress(const char* name) const {
    void* address = findAddress(name);
    if (address == nullptr) {
        throw Failure(AFP_UNAVAILABLE, text("{} has no function {}", path(), name));
    }
    return address;
}

}  // namespace anyfire::support
