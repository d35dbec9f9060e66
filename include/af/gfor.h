/* Loops whose iterations run as one batch. */
#ifndef AF_GFOR_H
#define AF_GFOR_H

#include <af/defines.h>
#include <af/seq.h>

#ifdef __cplusplus

/* gfor(af::seq i, n) { ... } runs its body once, with `i` standing for all of its values. */
#define gfor(variable, ...) for (variable = af::seq(af::seq(__VA_ARGS__), true); af::gforToggle();)

namespace af {

/* Whether this thread is inside a gfor, where every elementwise function broadcasts. If a break
 * or an exception leaves the loop, call gforSet(false). */
AFAPI bool gforGet();
AFAPI void gforSet(bool inside);
AFAPI bool gforToggle();

/* Calls `func` with that broadcasting on. */
using batchFunc_t = array (*)(const array& lhs, const array& rhs);
AFAPI array batchFunc(const array& lhs, const array& rhs, batchFunc_t func);

}  // namespace af

#endif

#endif
