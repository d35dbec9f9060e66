#include <dlfcn.h>
#include <gnu/lib-names.h>

#include "fuzzer.hpp"
#include "system/elf.hpp"
#include "system/files.hpp"
#include "system/library_search.hpp"

namespace anyfire::fuzz {

std::vector<std::string> seeds() {
    // It is small, on every system, and both needs and defines versions.
    require(dlopen(LIBDL_SO, RTLD_NOW) != nullptr, "libdl loads");
    const std::string library = system::readFile(*system::mappedLibrary(LIBDL_SO)).value();
    require(system::parseElf(library, system::ElfDetail::Symbols).soname == LIBDL_SO,
            "the seed is read rightly");
    return {library};
}

void feed(std::string_view bytes) {
    const system::ElfFile elf = system::parseElf(bytes, system::ElfDetail::Symbols);
    require(elf.sound() == elf.detail.empty(), "a file is refused with a reason");
    require(system::printable(elf.detail) == elf.detail, "the reason can be printed");
}

}  // namespace anyfire::fuzz
