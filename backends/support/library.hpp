// A vendor's library, opened at run time so that a plugin loads, and can explain, without it.
//
// List a library's functions once, and let the list declare and load them:
//
//     #define FFTW_CALLS(X) X(fftw_execute) X(fftw_destroy_plan)
//     struct Fftw {
//         support::Library library = support::Library::open("libfftw3.so.3");
//         FFTW_CALLS(ANYFIRE_NEED)
//     };
#pragma once

#include <string>

namespace anyfire::support {

/// Stays loaded unless closed: vendors' libraries leave threads and exit handlers behind.
class Library {
  public:
    /// Takes a path or a soname. Throws Failure(AFP_UNAVAILABLE) with the loader's own words.
    static Library open(const std::string& name);

    /// For a library that turned out to be the wrong one, before it has been started.
    void close() const;

    /// The file that was mapped.
    std::string path() const;

    /// Null if the library has no such function.
    template <class Function>
    Function find(const char* name) const {
        return reinterpret_cast<Function>(findAddress(name));
    }

    /// Throws Failure(AFP_UNAVAILABLE), naming the function and the file.
    template <class Function>
    Function need(const char* name) const {
        return reinterpret_cast<Function>(needAddress(name));
    }

  private:
    explicit Library(void* handle) : handle_(handle) {}

    void* findAddress(const char* name) const;
    void* needAddress(const char* name) const;

    void* handle_;
};

}  // namespace anyfire::support

// The name is quoted after expansion, so cuMemAlloc loads the cuMemAlloc_v2 that its header means.
#define ANYFIRE_QUOTE(name) #name

/// A member for one function of the enclosing struct's `library`.
#define ANYFIRE_NEED(name) \
    decltype(&::name) name = library.need<decltype(&::name)>(ANYFIRE_QUOTE(name));

/// As ANYFIRE_NEED, but null where the library lacks the function.
#define ANYFIRE_WANT(name) \
    decltype(&::name) name = library.find<decltype(&::name)>(ANYFIRE_QUOTE(name));
