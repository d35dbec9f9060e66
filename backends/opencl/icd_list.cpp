#include "opencl/icd_list.hpp"

#include <algorithm>

#include "system/cuda_driver.hpp"
#include "system/elf.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/ownership.hpp"
#include "system/root.hpp"
#include "system/text.hpp"

namespace anyfire::opencl {
namespace {

using system::joinPath;

Icd resolve(IcdSource source, const std::string& origin, const std::string& entry) {
    Icd icd{.source = source, .origin = origin, .entry = entry};
    const std::string name = libraryNameIn(entry);
    if (name.empty()) {
        icd.problem = "it names no library";
        return icd;
    }
    if (!name.starts_with('/') && system::contains(name, "/")) {
        icd.problem = "a relative path would depend on the working directory";
        return icd;
    }
    const std::vector<system::LibraryLocation> copies =
        name.starts_with('/') ? std::vector<system::LibraryLocation>{{name}}
                              : system::findNvidiaLibrary(name);
    icd.problem = "no library of that name is on the search path";
    for (const system::LibraryLocation& copy : copies) {
        const system::ElfFile elf = system::inspectElf(copy.path);
        if (!elf.sound()) {
            icd.problem = text("{}: {}", copy.path, elf.detail);
            continue;
        }
        icd.exposure =
            system::addedExposureOf({source == IcdSource::File ? origin : "", copy.path});
        icd.problem = icd.exposure ? icd.exposure->words : "";
        if (!icd.exposure) {
            icd.path = copy.path;
            break;
        }
    }
    return icd;
}

void add(IcdList& list, Icd icd) {
    const auto isSame = [&icd](const Icd& known) {
        return !icd.path.empty() && system::realPath(known.path) == system::realPath(icd.path);
    };
    if (std::none_of(list.icds.begin(), list.icds.end(), isSame)) {
        list.icds.push_back(std::move(icd));
    }
}

void addFile(IcdList& list, const std::string& file) {
    if (const auto entry = system::readFile(file)) {
        add(list, resolve(IcdSource::File, file, *entry));
    } else {
        add(list, {.origin = file,
                   .problem = text("it cannot be read ({})", system::describeOwnership(file))});
    }
}

void addFolder(IcdList& list, const std::string& folder) {
    list.folders.push_back(folder);
    for (const std::string& name : system::listDirectory(folder)) {
        if (system::lowercase(name).ends_with(".icd")) {
            addFile(list, joinPath(folder, name));
        }
    }
}

/// Takes all that ocl-icd does: a folder, an .icd file with or without its folder, or a library.
bool addOverride(IcdList& list) {
    const std::string& value = list.overrideValue;
    if (system::isDirectory(value)) {
        addFolder(list, system::absolutePath(value));
        return true;
    }
    if (value.ends_with(".icd")) {
        const std::string folder =
            system::pathVariable("OPENCL_VENDOR_PATH").value_or(systemIcdFolder());
        const std::string file = system::contains(value, "/") ? value : joinPath(folder, value);
        if (system::exists(file)) {
            addFile(list, file);
        }
        return system::exists(file);
    }
    const Icd library = resolve(IcdSource::Variable, list.overrideName, value);
    const bool found = !library.path.empty() || library.exposure;
    if (found) {
        add(list, library);
    }
    return found;
}

void addUsual(IcdList& list) {
    addFolder(list, systemIcdFolder());
    system::Strings others{system::rooted("/run/opengl-driver/etc/OpenCL/vendors")};
    if (const auto conda = system::pathVariable("CONDA_PREFIX")) {
        others.push_back(joinPath(*conda, "etc/OpenCL/vendors"));
    }
    for (const std::string& folder : others) {
        if (system::isDirectory(folder)) {
            addFolder(list, folder);
        }
    }
    // Container runtimes mount this library and leave out its .icd file.
    if (const Icd nvidia = resolve(IcdSource::Unregistered, "", nvidiaIcdName);
        !nvidia.path.empty() || nvidia.exposure) {
        add(list, nvidia);
    }
}

}  // namespace

std::string systemIcdFolder() { return system::rooted("/etc/OpenCL/vendors"); }

std::string libraryNameIn(std::string entry) {
    if (entry.starts_with("\xff\xfe") ||
        entry.starts_with("\xfe\xff")) {  // UTF-16, from PowerShell
        entry.erase(0, 2);
        std::erase(entry, '\0');
    }
    for (const std::string& line : system::splitList(entry, "\r\n")) {
        if (!line.starts_with('#')) {
            return line;
        }
    }
    return "";
}

IcdList findIcds() {
    IcdList list;
    for (const char* name : {"OPENCL_VENDOR_PATH", "OCL_ICD_VENDORS"}) {
        if (const auto value = system::pathVariable(name)) {
            list.overrideName = name;
            list.overrideValue = *value;
        }
    }
    if (list.overrideName.empty()) {
        addUsual(list);
    } else {
        list.overrideLeadsNowhere = !addOverride(list);
    }
    for (const std::string& name : system::pathListVariable("OCL_ICD_FILENAMES")) {
        add(list, resolve(IcdSource::Variable, "OCL_ICD_FILENAMES", name));
    }
    return list;
}

}  // namespace anyfire::opencl
