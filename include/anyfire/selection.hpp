// anyfire/selection.h for C++. Errors are thrown as af::exception.
#ifndef ANYFIRE_SELECTION_HPP
#define ANYFIRE_SELECTION_HPP

#include <anyfire/selection.h>

#include <anyfire/status.hpp>

namespace anyfire {

struct Selection {
    af_backend backend = AF_BACKEND_DEFAULT;
    std::string name;
    int device = 0;
    anyfire_rule rule = ANYFIRE_RULE_AUTOMATIC;
    std::string reason;
    std::vector<Status> skipped;
};

namespace detail {

inline std::string choiceOf(af_backend backend) {
    return backend == AF_BACKEND_DEFAULT ? "auto" : backendName(backend);
}

}  // namespace detail

inline Selection selection() {
    const anyfire_selection* source = nullptr;
    detail::check(anyfire_get_selection(&source));
    const std::shared_ptr<const anyfire_selection> owner(source, anyfire_release_selection);
    Selection result;
    result.backend = source->backend;
    result.name = source->name;
    result.device = source->device;
    result.rule = source->rule;
    result.reason = source->reason;
    detail::append(source->skipped, source->skipped_count, result.skipped);
    return result;
}

inline void setBackend(const std::string& choice) {
    detail::check(anyfire_set_backend(choice.c_str()));
}

inline void setDefaultBackend(const std::string& choice) {
    detail::check(anyfire_set_default_backend(choice.c_str()));
}

inline void setDefaultBackend(af_backend backend) { setDefaultBackend(detail::choiceOf(backend)); }

inline af_backend backendId(const std::string& name) {
    af_backend backend = AF_BACKEND_DEFAULT;
    detail::check(anyfire_get_backend_id(&backend, name.c_str()));
    return backend;
}

inline std::vector<std::string> installedBackends() {
    std::vector<std::string> names;
    for (;;) {
        const char* name = nullptr;
        detail::check(anyfire_get_installed_backend(&name, static_cast<unsigned>(names.size())));
        if (!name) {
            return names;
        }
        names.emplace_back(name);
    }
}

/// Makes a backend this thread's until the end of the scope.
class ScopedBackend {
  public:
    explicit ScopedBackend(const std::string& choice) {
        detail::check(anyfire_push_backend(choice.c_str()));
    }
    explicit ScopedBackend(af_backend backend) : ScopedBackend(detail::choiceOf(backend)) {}
    ScopedBackend(const ScopedBackend&) = delete;
    ScopedBackend& operator=(const ScopedBackend&) = delete;
    ~ScopedBackend() { anyfire_pop_backend(); }
};

}  // namespace anyfire

#endif
