#include "ops/random/distributions.hpp"

#include <af/random.h>

#include <unordered_map>
#include <utility>

#include "api/handles.hpp"
#include "common/fork_safe_mutex.hpp"
#include "runtime/selection.hpp"

namespace anyfire::api {
namespace {

using EnginePtr = std::shared_ptr<ops::RandomEngine>;

/// The engines that users hold. A handle is a number that is never used again, so a released one
/// is always recognised.
class EngineHandles {
  public:
    static EngineHandles& instance() {
        static auto* handles = new EngineHandles;  // outlives static destructors
        return *handles;
    }

    af_random_engine add(EnginePtr engine) {
        const std::lock_guard lock(mutex_);
        auto* handle = reinterpret_cast<af_random_engine>(++issued_);
        engines_.emplace(handle, std::move(engine));
        return handle;
    }

    EnginePtr find(af_random_engine handle) const {
        const std::lock_guard lock(mutex_);
        const auto found = engines_.find(handle);
        return found == engines_.end() ? nullptr : found->second;
    }

    void remove(af_random_engine handle) {
        const std::lock_guard lock(mutex_);
        engines_.erase(handle);
    }

  private:
    mutable ForkSafeMutex mutex_;
    uintptr_t issued_ = 0;
    std::unordered_map<af_random_engine, EnginePtr> engines_;
};

EnginePtr engineOf(af_random_engine handle) {
    EnginePtr engine = EngineHandles::instance().find(handle);
    if (!engine) {
        badArgument(AF_ERR_ARG, "engine", handle ? "a released or unknown handle" : "a null handle",
                    "a random engine");
    }
    return engine;
}

EnginePtr engineAt(const af_random_engine* handle) {
    requireNotNull("engine", handle);
    return engineOf(*handle);
}

/// One thread's default engine for one device. It has a handle only once a user asks for it.
class DefaultEngine {
  public:
    ~DefaultEngine() { EngineHandles::instance().remove(handle_); }

    ops::RandomEngine& get() const { return *engine_; }

    af_random_engine handle() {
        if (!EngineHandles::instance().find(handle_)) {
            handle_ = EngineHandles::instance().add(engine_);
        }
        return handle_;
    }

  private:
    EnginePtr engine_ = std::make_shared<ops::RandomEngine>();
    af_random_engine handle_ = nullptr;
};

DefaultEngine& defaultEngine() {
    using Engines = std::unordered_map<const runtime::Device*, DefaultEngine>;
    // A plain pointer stays usable in destructors that run after this thread's own.
    thread_local Engines* engines = nullptr;
    thread_local const struct Cleanup {
        ~Cleanup() { delete std::exchange(engines, nullptr); }
    } cleanup;
    if (engines == nullptr) {
        engines = new Engines;
    }
    return (*engines)[&runtime::activeDevice()];
}

using Distribution = ops::Array (*)(ops::RandomEngine&, const Dims&, Type);

void draw(af_array* out, Distribution distribution, ops::RandomEngine& engine, unsigned ndims,
          const dim_t* dims, Type type) {
    requireNotNull("out", out);
    give(out, distribution(engine, dimsFrom(ndims, dims), type));
}

}  // namespace
}  // namespace anyfire::api

using namespace anyfire;
using namespace anyfire::api;

af_err af_randu(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type) {
    return guard(__func__,
                 [&] { draw(out, ops::randomUniform, defaultEngine().get(), ndims, dims, type); });
}

af_err af_randn(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type) {
    return guard(__func__,
                 [&] { draw(out, ops::randomNormal, defaultEngine().get(), ndims, dims, type); });
}

af_err af_random_uniform(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type,
                         af_random_engine engine) {
    return guard(__func__,
                 [&] { draw(out, ops::randomUniform, *engineOf(engine), ndims, dims, type); });
}

af_err af_random_normal(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type,
                        af_random_engine engine) {
    return guard(__func__,
                 [&] { draw(out, ops::randomNormal, *engineOf(engine), ndims, dims, type); });
}

af_err af_set_seed(unsigned long long seed) {
    return guard(__func__, [&] { defaultEngine().get().setSeed(seed); });
}

af_err af_get_seed(unsigned long long* seed) {
    return guard(__func__, [&] {
        requireNotNull("seed", seed);
        *seed = defaultEngine().get().seed();
    });
}

af_err af_set_default_random_engine_type(af_random_engine_type type) {
    return guard(__func__, [&] { defaultEngine().get().setType(type); });
}

af_err af_get_default_random_engine(af_random_engine* engine) {
    return guard(__func__, [&] {
        requireNotNull("engine", engine);
        *engine = defaultEngine().handle();
    });
}

af_err af_create_random_engine(af_random_engine* engine, af_random_engine_type type,
                               unsigned long long seed) {
    return guard(__func__, [&] {
        requireNotNull("engine", engine);
        *engine = EngineHandles::instance().add(std::make_shared<ops::RandomEngine>(type, seed));
    });
}

af_err af_retain_random_engine(af_random_engine* out, af_random_engine engine) {
    return guard(__func__, [&] {
        requireNotNull("out", out);
        *out =
            EngineHandles::instance().add(std::make_shared<ops::RandomEngine>(*engineOf(engine)));
    });
}

af_err af_release_random_engine(af_random_engine engine) {
    return guard(__func__, [&] {
        engineOf(engine);
        EngineHandles::instance().remove(engine);
    });
}

af_err af_random_engine_set_seed(af_random_engine* engine, unsigned long long seed) {
    return guard(__func__, [&] { engineAt(engine)->setSeed(seed); });
}

af_err af_random_engine_get_seed(unsigned long long* seed, af_random_engine engine) {
    return guard(__func__, [&] {
        requireNotNull("seed", seed);
        *seed = engineOf(engine)->seed();
    });
}

af_err af_random_engine_set_type(af_random_engine* engine, af_random_engine_type type) {
    return guard(__func__, [&] { engineAt(engine)->setType(type); });
}

af_err af_random_engine_get_type(af_random_engine_type* type, af_random_engine engine) {
    return guard(__func__, [&] {
        requireNotNull("type", type);
        *type = engineOf(engine)->type();
    });
}
