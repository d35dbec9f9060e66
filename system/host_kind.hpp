// What sort of machine this is, where that changes how a GPU is reached or a fault is fixed.
#pragma once

#include <string>
#include <string_view>

namespace anyfire::system {

enum class Container { None, Docker, Podman, Apptainer, Kubernetes };

struct HostKind {
    Container container = Container::None;
    bool isWsl = false;
    bool isJetson = false;

    bool inContainer() const { return container != Container::None; }
};

HostKind hostKind();

/// Whether the kernel takes only signed modules.
bool hasSecureBoot();

/// A field of /etc/os-release, such as ID; empty if there is none.
std::string osRelease(std::string_view field);

}  // namespace anyfire::system
