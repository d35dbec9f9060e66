#include <af/random.h>

#include "cpp/call.hpp"

using namespace anyfire::cpp;

namespace af {

randomEngine::randomEngine(randomEngineType type, unsigned long long seed)
    : handle_(ask(af_create_random_engine, type, seed)) {}

randomEngine::randomEngine(af_random_engine handle) : handle_(handle) {}

randomEngine::randomEngine(const randomEngine& other)
    : handle_(ask(af_retain_random_engine, other.handle_)) {}

randomEngine& randomEngine::operator=(const randomEngine& other) {
    randomEngine retained(other);
    std::swap(handle_, retained.handle_);
    return *this;
}

randomEngine::~randomEngine() {
    if (handle_ != nullptr) {
        af_release_random_engine(handle_);
    }
}

void randomEngine::setSeed(unsigned long long seed) {
    call(af_random_engine_set_seed, &handle_, seed);
}

unsigned long long randomEngine::getSeed() const { return ask(af_random_engine_get_seed, handle_); }

void randomEngine::setType(randomEngineType type) {
    call(af_random_engine_set_type, &handle_, type);
}

randomEngineType randomEngine::getType() { return ask(af_random_engine_get_type, handle_); }

af_random_engine randomEngine::get() const { return handle_; }

#define DISTRIBUTION(name, fromEngine)                                                        \
    array name(const dim4& dims, dtype ty, randomEngine& engine) {                            \
        return make(fromEngine, AF_MAX_DIMS, dims.get(), ty, engine.get());                   \
    }                                                                                         \
    array name(const dim4& dims, dtype ty) {                                                  \
        return make(af_##name, AF_MAX_DIMS, dims.get(), ty);                                  \
    }                                                                                         \
    array name(dim_t d0, dtype ty) { return name(dim4(d0), ty); }                             \
    array name(dim_t d0, dim_t d1, dtype ty) { return name(dim4(d0, d1), ty); }               \
    array name(dim_t d0, dim_t d1, dim_t d2, dtype ty) { return name(dim4(d0, d1, d2), ty); } \
    array name(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype ty) {                            \
        return name(dim4(d0, d1, d2, d3), ty);                                                \
    }

DISTRIBUTION(randu, af_random_uniform)
DISTRIBUTION(randn, af_random_normal)

void setSeed(unsigned long long seed) { call(af_set_seed, seed); }

unsigned long long getSeed() { return ask(af_get_seed); }

void setDefaultRandomEngineType(randomEngineType type) {
    call(af_set_default_random_engine_type, type);
}

randomEngine getDefaultRandomEngine() {
    return ask(af_retain_random_engine, ask(af_get_default_random_engine));
}

}  // namespace af
