#include "ops/random/distributions.hpp"

#include <af/random.h>

#include <unordered_map>
#include <utility>

#include "api/handles.hpp"
#include "api/registry.hpp"
#include "common/per_thread.hpp"
#include "runtime/selection.hpp"

namespace anyfire::api {
namespace {

using EnginePtr = std::shared_ptr<ops::RandomEngine>;

using Engines = Registry<ops::RandomEngine>;

EnginePtr engineOf(af_random_engine handle) { return Engines::find(handle, "engine"); }

EnginePtr engineAt(const af_random_engine* handle) {
    requireNotNull("engine", handle);
    return engineOf(*handle);
}

/// One thread's default engine for one device. It has a handle only once a user asks for it.
class DefaultEngine {
  public:
    ~DefaultEngine() { Engines::forget(handle_); }

    ops::RandomEngine& get() const { return *engine_; }

    af_random_engine handle() {
        if (!Engines::lookUp(handle_)) {
            handle_ = Engines::add(engine_);
        }
        return handle_;
    }

  private:
    EnginePtr engine_ = std::make_shared<ops::RandomEngine>();
    af_random_engine handle_ = nullptr;
};

DefaultEngine& defaultEngine() {
    using ByDevice = std::unordered_map<const runtime::Device*, DefaultEngine>;
    return perThread<ByDevice>()[&runtime::activeDevice()];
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
        *engine = Engines::add(std::make_shared<ops::RandomEngine>(type, seed));
    });
}

af_err af_retain_random_engine(af_random_engine* out, af_random_engine engine) {
    return guard(__func__, [&] {
        requireNotNull("out", out);
        *out = Engines::add(std::make_shared<ops::RandomEngine>(*engineOf(engine)));
    });
}

af_err af_release_random_engine(af_random_engine engine) {
    return guard(__func__, [&] { Engines::remove(engine, "engine"); });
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
