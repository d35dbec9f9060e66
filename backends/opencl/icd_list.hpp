// Which vendors' OpenCL drivers (ICDs) this machine has.
//
// We open them ourselves and not through an ICD loader, which starts all of them at once, skips a
// bad one in silence, and reads different variables from one loader to the next.
#pragma once

#include <string>
#include <vector>

#include "system/exposure.hpp"
#include "system/strings.hpp"

namespace anyfire::opencl {

inline constexpr const char* icdVariables[] = {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH",
                                               "OCL_ICD_FILENAMES", "CONDA_PREFIX",
                                               "LD_LIBRARY_PATH"};
inline constexpr const char* nvidiaIcdName = "libnvidia-opencl.so.1";

enum class IcdSource { File, Variable, Unregistered };

struct Icd {
    IcdSource source = IcdSource::File;
    std::string origin;                        ///< the .icd file or the variable
    std::string entry;                         ///< as it is written there
    std::string path;                          ///< of the library; empty if there is none to start
    std::string problem;                       ///< why not
    std::optional<system::Exposure> exposure;  ///< if that is the problem
};

struct IcdList {
    std::vector<Icd> icds;
    system::Strings folders;  ///< where .icd files were looked for
    /// The variable that replaces the usual folders, if one is set.
    std::string overrideName;
    std::string overrideValue;
    bool overrideLeadsNowhere = false;
};

/// Looks at files only.
IcdList findIcds();

std::string systemIcdFolder();

/// The library that an entry means, whichever editor saved it.
std::string libraryNameIn(std::string entry);

}  // namespace anyfire::opencl
