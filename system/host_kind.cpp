#include "system/host_kind.hpp"

#include "system/files.hpp"
#include "system/root.hpp"

namespace anyfire::system {
namespace {

bool has(const char* path) { return exists(rooted(path)); }

Container container() {
    if (has("/.singularity.d")) {
        return Container::Apptainer;
    }
    if (has("/var/run/secrets/kubernetes.io")) {
        return Container::Kubernetes;
    }
    if (has("/run/.containerenv")) {
        return Container::Podman;
    }
    return has("/.dockerenv") ? Container::Docker : Container::None;
}

}  // namespace

HostKind hostKind() {
    const std::string kernel = readFile(rooted("/proc/sys/kernel/osrelease")).value_or("");
    return {.container = container(),
            .isWsl = has("/dev/dxg") || contains(lowercase(kernel), "microsoft"),
            .isJetson = has("/etc/nv_tegra_release") || has("/dev/nvmap")};
}

std::string osRelease(std::string_view field) {
    for (const std::string& line : split(readFile(rooted("/etc/os-release")).value_or(""), "\n")) {
        if (line.starts_with(field) && line[field.size()] == '=') {
            return std::string(unquote(std::string_view(line).substr(field.size() + 1)));
        }
    }
    return "";
}

bool hasSecureBoot() {
    // Four bytes of attributes, then the value.
    const auto value = readFile(
        rooted("/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"));
    return value && value->size() == 5 && value->back() == 1;
}

}  // namespace anyfire::system
