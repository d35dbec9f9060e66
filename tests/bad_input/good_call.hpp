#pragma once

#include <arrayfire.h>

#include <array>
#include <deque>
#include <memory>

#include "entry_points.hpp"

namespace anyfire::test {

/// Arguments with which an entry point succeeds, and everything that they point to.
class GoodCall {
  public:
    explicit GoodCall(const EntryPoint& entry);
    ~GoodCall();
    GoodCall(const GoodCall&) = delete;
    GoodCall& operator=(const GoodCall&) = delete;

    /// Calls it, once, and takes ownership of all that it gives.
    af_err run();

    Arguments arguments;

  private:
    Argument argumentFor(const Parameter& parameter);
    Argument pointerFor(const Parameter& parameter);
    void takeOutput(const Parameter& parameter, void* output);
    af::array arrayFor(const std::string& name) const;
    bool is(const char* pattern) const;

    const EntryPoint& entry_;
    std::deque<af::array> arrays_;
    std::deque<std::array<int64_t, 512>> blocks_;
    af_event event_ = nullptr;
    af_memory_manager manager_ = nullptr;
    af_random_engine engine_ = nullptr;
    std::string file_;
    /// A tensor or memory, which a call that succeeds takes over.
    std::unique_ptr<void, void (*)(void*)> offered_{nullptr, nullptr};
};

/// Whether the text matches one of the shell patterns, which spaces separate.
bool matchesAny(const std::string& text, const std::string& patterns);

}  // namespace anyfire::test
