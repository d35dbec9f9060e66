/* Macros that depend on the compiler. C99 or C++11 is the least that the headers accept. */
#ifndef AF_COMPILERS_H
#define AF_COMPILERS_H

#define AFAPI __attribute__((visibility("default")))
#define AF_DEPRECATED(advice) __attribute__((deprecated(advice)))
#define SIZE_T_FRMT_SPECIFIER "%zu"

#ifdef __cplusplus

#define AF_BEGIN_C extern "C" {
#define AF_END_C }
/* With a fixed base, any int that a C caller passes is a value that the library can check. */
#define AF_ENUM(name) enum name : int

#define AF_COMPILER_CXX_ALIGNAS 1
#define AF_COMPILER_CXX_GENERALIZED_INITIALIZERS 1
#define AF_COMPILER_CXX_NOEXCEPT 1
#define AF_COMPILER_CXX_RVALUE_REFERENCES 1
#define AF_COMPILER_CXX_STATIC_ASSERT 1
#define AF_COMPILER_CXX_VARIADIC_TEMPLATES 1

#define AF_ALIGNAS(bytes) alignas(bytes)
#define AF_NOEXCEPT noexcept
#define AF_NOEXCEPT_EXPR(condition) noexcept(condition)
#define AF_STATIC_ASSERT(condition) static_assert(condition, #condition)
#define AF_STATIC_ASSERT_MSG(condition, message) static_assert(condition, message)

#if __cplusplus >= 201402L
#define AF_COMPILER_CXX_RELAXED_CONSTEXPR 1
#define AF_CONSTEXPR constexpr
#else
#define AF_COMPILER_CXX_RELAXED_CONSTEXPR 0
#define AF_CONSTEXPR
#endif

#if __cplusplus >= 201703L
#define AF_IF_CONSTEXPR if constexpr
#else
#define AF_IF_CONSTEXPR if
#endif

#else

#define AF_BEGIN_C
#define AF_END_C
#define AF_ENUM(name) enum name

#endif

#endif
