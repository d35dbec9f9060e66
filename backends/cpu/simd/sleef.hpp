// SLEEF's declarations for every target that we compile.
#pragma once

#ifdef __x86_64__
// sleef.h declares only what the command line enables, but our targets are enabled by function.
#include <x86intrin.h>
#pragma push_macro("__AVX__")
#pragma push_macro("__AVX512F__")
#undef __AVX__
#undef __AVX512F__
#define __AVX__ 1
#define __AVX512F__ 1
#include <sleef.h>
#pragma pop_macro("__AVX512F__")
#pragma pop_macro("__AVX__")
#else
#include <sleef.h>
#endif
