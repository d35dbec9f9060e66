// Libraries that lie on this machine, whether or not the dynamic loader would find them.
#pragma once

#include <string>

#include "system/cuda_installs.hpp"

namespace anyfire::loader {

using system::Strings;

class SpareCopies {
  public:
    /// Also looks near `library`, which is being explained.
    explicit SpareCopies(const std::string& library);

    /// Sound libraries of this name, likeliest first, and never a toolkit's stub.
    Strings named(const std::string& name) const;

    /// The same library under other sonames: libcudart.so.11.0 for libcudart.so.12.
    Strings otherVersionsOf(const std::string& name) const;

    void addFolders(const Strings& folders);

    /// From here on, the CUDA install that holds this file comes before the others.
    void preferInstallOf(const std::string& path);

    const Strings& folders() const { return folders_; }

  private:
    std::vector<system::CudaInstall> installs_;
    Strings folders_;
};

}  // namespace anyfire::loader
