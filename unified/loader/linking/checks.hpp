// Independent checks over a library's resolved dependencies.
#pragma once

#include <optional>
#include <vector>

#include "loader/linking/dependency_tree.hpp"
#include "loader/linking/spare_copies.hpp"

namespace anyfire::loader {

using Findings = std::vector<Finding>;

/// For a dependency that the dynamic loader did not find.
Finding explainMissing(const Dependency& missing, const DependencyTree& tree,
                       const SpareCopies& spares);

/// For a dependency whose file is damaged, unreadable or foreign.
Finding explainUnsoundDependency(const std::string& path, const SpareCopies& spares);

/// Symbol versions that a chosen copy lacks.
Findings checkVersions(const DependencyTree& tree, const SpareCopies& spares);

/// Symbols that nothing defines. The tree must be whole.
Findings checkSymbols(const DependencyTree& tree, const SpareCopies& spares, Host host);

bool isPythonExtension(const DependencyTree& tree);

/// The major release of CUDA that a library of this name belongs to, where the name tells.
std::optional<int> cudaMajorOf(const std::string& libraryName);

/// Whether the driver could run the CUDA release that is needed. Adds to the status.
void checkCudaNeeds(const DependencyTree& tree, Status& status);

}  // namespace anyfire::loader
