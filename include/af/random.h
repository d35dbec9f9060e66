/* Random numbers. One seed gives the same stream on every backend. */
#ifndef AF_RANDOM_H
#define AF_RANDOM_H

#include <af/defines.h>

typedef void* af_random_engine;

AF_BEGIN_C

/* From the default engine, of which each thread has one per device. Uniform floats are below 1,
 * and uniform integers cover their type. */
AFAPI af_err af_randu(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type);
AFAPI af_err af_randn(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type);
AFAPI af_err af_set_seed(unsigned long long seed);
AFAPI af_err af_get_seed(unsigned long long* seed);
AFAPI af_err af_set_default_random_engine_type(af_random_engine_type type);
/* The handle is only lent: retain it to keep it. */
AFAPI af_err af_get_default_random_engine(af_random_engine* engine);

/* From an engine of your own. Retained handles share its stream; setting the seed restarts it. */
AFAPI af_err af_create_random_engine(af_random_engine* engine, af_random_engine_type type,
                                     unsigned long long seed);
AFAPI af_err af_retain_random_engine(af_random_engine* out, af_random_engine engine);
AFAPI af_err af_release_random_engine(af_random_engine engine);
AFAPI af_err af_random_engine_set_seed(af_random_engine* engine, unsigned long long seed);
AFAPI af_err af_random_engine_get_seed(unsigned long long* seed, af_random_engine engine);
AFAPI af_err af_random_engine_set_type(af_random_engine* engine, af_random_engine_type type);
AFAPI af_err af_random_engine_get_type(af_random_engine_type* type, af_random_engine engine);
AFAPI af_err af_random_uniform(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type,
                               af_random_engine engine);
AFAPI af_err af_random_normal(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type,
                              af_random_engine engine);

AF_END_C

#ifdef __cplusplus
namespace af {

/* Copies share one stream. */
class AFAPI randomEngine {
  public:
    explicit randomEngine(randomEngineType type = AF_RANDOM_ENGINE_DEFAULT,
                          unsigned long long seed = 0);
    /* Takes ownership of the handle. */
    randomEngine(af_random_engine handle);
    randomEngine(const randomEngine& other);
    randomEngine& operator=(const randomEngine& other);
    ~randomEngine();

    void setSeed(unsigned long long seed);
    unsigned long long getSeed() const;
    void setType(randomEngineType type);
    randomEngineType getType();
    af_random_engine get() const;

  private:
    af_random_engine handle_;
};

#define AF_DISTRIBUTION(name)                                           \
    AFAPI array name(const dim4& dims, dtype ty, randomEngine& engine); \
    AFAPI array name(const dim4& dims, dtype ty = f32);                 \
    AFAPI array name(dim_t d0, dtype ty = f32);                         \
    AFAPI array name(dim_t d0, dim_t d1, dtype ty = f32);               \
    AFAPI array name(dim_t d0, dim_t d1, dim_t d2, dtype ty = f32);     \
    AFAPI array name(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype ty = f32)

AF_DISTRIBUTION(randu);
AF_DISTRIBUTION(randn);
#undef AF_DISTRIBUTION

AFAPI void setSeed(unsigned long long seed);
AFAPI unsigned long long getSeed();
AFAPI void setDefaultRandomEngineType(randomEngineType type);
AFAPI randomEngine getDefaultRandomEngine();

}  // namespace af
#endif

#endif
