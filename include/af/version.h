/* The ArrayFire release whose interface these headers provide. */
#ifndef AF_VERSION_H
#define AF_VERSION_H

#define AF_VERSION "3.10.0"
#define AF_VERSION_MAJOR 3
#define AF_VERSION_MINOR 10
#define AF_VERSION_PATCH 0
#define AF_API_VERSION_CURRENT 310

#ifndef AF_API_VERSION
#define AF_API_VERSION AF_API_VERSION_CURRENT
#endif

#endif
