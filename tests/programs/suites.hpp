// The tests that are registered at run time, once the plugin is known.
#pragma once

#include <functional>
#include <string>

namespace anyfire::programs {

void addTest(const char* suite, const std::string& name, const std::function<void()>& body);

void addProgramTests();
void addSortTests();
void addCpuTests();
void addCpuLibraryTests();

}  // namespace anyfire::programs
