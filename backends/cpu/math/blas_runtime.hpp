// The limits of a BLAS, or of the one that a LAPACK is linked to.
#pragma once

#include <semaphore.h>

#include "support/library.hpp"

namespace anyfire::cpu {

/// Such as "OpenBLAS 0.3.21 DYNAMIC_ARCH Zen MAX_THREADS=64"; empty for another library.
std::string openBlasConfig(const support::Library& library);

/// Refuses a library whose integers are not ours, and keeps it within our own count of threads.
void adoptBlas(const support::Library& library);

/// Waits until the library has room for one more caller, and holds that place.
class BlasCaller {
  public:
    explicit BlasCaller(const support::Library& library);
    BlasCaller(const BlasCaller&) = delete;
    ~BlasCaller();

  private:
    sem_t& places_;
};

}  // namespace anyfire::cpu
