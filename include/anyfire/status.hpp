// anyfire/status.h for C++. Errors are thrown as af::exception.
#ifndef ANYFIRE_STATUS_HPP
#define ANYFIRE_STATUS_HPP

#include <anyfire/selection.h>
#include <anyfire/status.h>

#include <anyfire/check.hpp>
#include <anyfire/status_data.hpp>
#include <memory>

namespace anyfire {
namespace detail {

inline Status fromC(const anyfire_status& source);

template <class Source, class Target>
void append(const Source* items, size_t count, std::vector<Target>& list) {
    for (size_t i = 0; i < count; ++i) {
        list.push_back(fromC(items[i]));
    }
}

inline Status fromC(const anyfire_status& source) {
    Status status;
    status.backend = source.backend;
    status.path = source.path;
    status.available = source.available != 0;
    status.cause = source.cause;
    status.certainty = static_cast<Certainty>(source.certainty);
    status.summary = source.summary;
    status.evidence = fromC(source.evidence);
    status.fixes = fromC(source.fixes);
    append(source.blockers, source.blocker_count, status.blockers);
    append(source.warnings, source.warning_count, status.warnings);
    append(source.devices, source.device_count, status.devices);
    append(source.components, source.component_count, status.components);
    status.hardware = fromC(source.hardware);
    status.notes = fromC(source.notes);
    return status;
}

inline Status take(const anyfire_status* status) {
    const std::shared_ptr<const anyfire_status> owner(status, anyfire_release_status);
    return fromC(*status);
}

}  // namespace detail

inline std::string backendName(af_backend backend) {
    const char* name = nullptr;
    detail::check(anyfire_get_backend_name(&name, backend));
    return name;
}

inline Status status(const std::string& backend, anyfire_depth depth = ANYFIRE_QUICK) {
    const anyfire_status* result = nullptr;
    detail::check(anyfire_get_status(&result, backend.c_str(), depth));
    return detail::take(result);
}

inline Status status(af_backend backend, anyfire_depth depth = ANYFIRE_QUICK) {
    return status(backendName(backend), depth);
}

inline Status explainLibrary(const std::string& path, anyfire_host host = ANYFIRE_THIS_PROCESS) {
    const anyfire_status* result = nullptr;
    detail::check(anyfire_explain_library(&result, path.c_str(), host));
    return detail::take(result);
}

inline Status inspectMachine() {
    const anyfire_status* result = nullptr;
    detail::check(anyfire_inspect_machine(&result));
    return detail::take(result);
}

inline void rescan() { detail::check(anyfire_rescan()); }

}  // namespace anyfire

#endif
