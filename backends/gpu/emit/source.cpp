#include "gpu/emit/source.hpp"

#include <algorithm>

namespace anyfire::gpu {

void Source::append(const std::string& line) {
    body_.append(2 * scopes_.size(), ' ').append(line).push_back('\n');
}

void Source::close() {
    scopes_.pop_back();
    append("}");
}

std::string Source::let(std::string_view type, const std::string& expression) {
    const std::string key = text("{} {}", type, expression);
    if (const std::string* name = recall(key)) {
        return *name;
    }
    std::string name = variable(type, expression);
    remember(key, name);
    return name;
}

std::string Source::variable(std::string_view type, const std::string& initial) {
    std::string name = text("v{}", names_++);
    line("{} {} = {};", type, name, initial);
    return name;
}

const std::string* Source::recall(const std::string& key) const {
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
        if (const auto found = scope->find(key); found != scope->end()) {
            return &found->second;
        }
    }
    return nullptr;
}

void Source::remember(const std::string& key, const std::string& name) {
    scopes_.back()[key] = name;
}

std::string Source::define(const std::string& name, std::string_view definition) {
    if (defined_.insert(name).second) {
        definitions_ += expand(definition, {{"name", name}}) + '\n';
    }
    return name;
}

std::string Source::localArray(std::string_view type, int64_t count) {
    std::string name = text("local{}", names_++);
    localArrays_ += text("  LOCAL {} {}[{}];\n", type, name, count);
    return name;
}

std::string Source::launchSizedArray(std::string_view type) {
    localArrays_ += text("  extern LOCAL {} launchSized[];\n", type);
    return "launchSized";
}

std::string Source::exchangeArea(std::string_view type, size_t offset, size_t bytes) {
    exchangeBytes_ = std::max(exchangeBytes_, offset + bytes);
    return text("((IN_LOCAL {}*)(exchange + {}))", type, offset);
}

std::string Source::finish(const std::string& head) const {
    std::string arrays = localArrays_;
    if (exchangeBytes_ > 0) {
        arrays += text("  LOCAL u8 exchange[{}] __attribute__((aligned(16)));\n", exchangeBytes_);
    }
    return text("{}{}{} {{\n{}{}}}\n", prelude(traits_), definitions_, head, arrays, body_);
}

}  // namespace anyfire::gpu
