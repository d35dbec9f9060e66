// Choosing a backend: af/backend.h and anyfire/selection.h.
#include <af/backend.h>
#include <anyfire/selection.h>

#include <bit>

#include "api/guard.hpp"
#include "loader/findings.hpp"
#include "runtime/decision.hpp"
#include "runtime/selection.hpp"

using namespace anyfire;
using api::guard;

namespace {

unsigned availableBackends() {
    unsigned ids = 0;
    for (const af_backend id : loader::builtInBackends) {
        if (runtime::requireBackend(id).status().available) {
            ids |= id;
        }
    }
    return ids;
}

}  // namespace

af_err af_set_backend(af_backend backend) {
    return guard(__func__, [&] { runtime::setBackend(backend); });
}

af_err af_get_active_backend(af_backend* backend) {
    return guard(__func__, [&] {
        requireNotNull("backend", backend);
        *backend = runtime::activeDevice().backend();
    });
}

af_err af_get_backend_count(unsigned* count) {
    return guard(__func__, [&] {
        requireNotNull("count", count);
        *count = std::popcount(availableBackends());
    });
}

af_err af_get_available_backends(int* backends) {
    return guard(__func__, [&] {
        requireNotNull("backends", backends);
        *backends = static_cast<int>(availableBackends());
    });
}

af_err anyfire_set_backend(const char* choice) {
    return guard(__func__, [&] {
        requireNotNull("choice", choice);
        runtime::setBackend(choice);
    });
}

af_err anyfire_set_default_backend(const char* choice) {
    return guard(__func__, [&] {
        requireNotNull("choice", choice);
        runtime::setDefaultBackend(choice);
    });
}

af_err anyfire_push_backend(const char* choice) {
    return guard(__func__, [&] {
        requireNotNull("choice", choice);
        runtime::pushBackend(choice);
    });
}

af_err anyfire_pop_backend() { return guard(__func__, runtime::popBackend); }

af_err anyfire_get_backend_id(af_backend* out, const char* name) {
    return guard(__func__, [&] {
        requireNotNull("out", out);
        requireNotNull("name", name);
        const std::string wanted = loader::parseWish("argument 'name'", name).backend;
        const loader::Backend* backend = loader::backendNamed(wanted);
        if (!backend) {
            fail(AF_ERR_LOAD_LIB, loader::errorTextOf({loader::absentStatus(wanted)}));
        }
        *out = backend->id();
    });
}

af_err anyfire_get_backend_name(const char** out, af_backend backend) {
    return guard(__func__, [&] {
        requireNotNull("out", out);
        const af_backend id =
            backend == AF_BACKEND_DEFAULT ? runtime::activeDevice().backend() : backend;
        *out = runtime::requireBackend(id).name().c_str();
    });
}

af_err anyfire_get_installed_backend(const char** out, unsigned index) {
    return guard(__func__, [&] {
        requireNotNull("out", out);
        const std::vector<loader::Backend*> backends = loader::installedBackends();
        *out = index < backends.size() ? backends[index]->name().c_str() : nullptr;
    });
}

void anyfire_set_linked_default(af_backend backend) { runtime::setLinkedDefault(backend); }
