// Kernel text as it is built: helper definitions, local arrays, and a body of nested scopes.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "gpu/dialect.hpp"
#include "system/text.hpp"

namespace anyfire::gpu {

class Source {
  public:
    explicit Source(const Traits& traits) : traits_(traits), scopes_(1) {}

    const Traits& traits() const { return traits_; }
    bool isCuda() const { return traits_.dialect == Dialect::Cuda; }

    template <class... Arguments>
    void line(fmt::format_string<const Arguments&...> format, const Arguments&... arguments) {
        append(formatText(format, fmt::make_format_args(arguments...)));
    }

    /// A line that opens a scope, such as a loop's head.
    template <class... Arguments>
    void open(fmt::format_string<const Arguments&...> format, const Arguments&... arguments) {
        append(formatText(format, fmt::make_format_args(arguments...)) + " {");
        scopes_.emplace_back();
    }

    void close();

    /// Names an expression, unless one with the same text is in scope. So it must not read anything
    /// that changes within the scope.
    std::string let(std::string_view type, const std::string& expression);

    /// A new variable, which is never shared.
    std::string variable(std::string_view type, const std::string& initial);

    /// What was remembered under `key` in a scope that is still open; null if nothing was.
    const std::string* recall(const std::string& key) const;
    void remember(const std::string& key, const std::string& name);

    /// Puts `definition`, with $name filled in, before the kernel, once. Gives `name`.
    std::string define(const std::string& name, std::string_view definition);

    /// An array in the group's local memory.
    std::string localArray(std::string_view type, int64_t count);

    /// CUDA: the array of Grid::sharedBytes.
    std::string launchSizedArray(std::string_view type);

    /// A pointer into local memory that is used in turns, with a barrier between them.
    std::string exchangeArea(std::string_view type, size_t offset, size_t bytes);

    /// The whole text, given the kernel's head.
    std::string finish(const std::string& head) const;

  private:
    void append(const std::string& line);

    const Traits& traits_;
    std::string definitions_;
    std::set<std::string> defined_;
    std::string localArrays_;
    size_t exchangeBytes_ = 0;
    std::string body_;
    std::vector<std::map<std::string, std::string>> scopes_;
    int names_ = 0;
};

}  // namespace anyfire::gpu
