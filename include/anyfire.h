/* What AnyFire adds to ArrayFire's interface, for C99 and C++11.
 * anyfire/mpi.hpp, which needs MPI, and anyfire/plugin.h, for backends, are included apart. */
#ifndef ANYFIRE_H
#define ANYFIRE_H

#include <anyfire/counters.h>
#include <anyfire/exchange.h>
#include <anyfire/extras.h>
#include <anyfire/kernel.h>
#include <anyfire/recurrence.h>
#include <anyfire/selection.h>
#include <anyfire/status.h>

#ifdef __cplusplus
#include <anyfire/exchange.hpp>
#include <anyfire/kernel.hpp>
#include <anyfire/recurrence.hpp>
#include <anyfire/selection.hpp>
#include <anyfire/status.hpp>
#endif

#endif
