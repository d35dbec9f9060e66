/* Floating-point constants. */
#ifndef AF_CONSTANTS_H
#define AF_CONSTANTS_H

#include <af/defines.h>

#ifdef __cplusplus
namespace af {

extern AFAPI const double Inf;
extern AFAPI const double NaN;
extern AFAPI const double Pi;

}  // namespace af
#endif

#endif
