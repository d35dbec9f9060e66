// anyfire/kernel.h for C++:
//
//     const anyfire::Kernel scale(source, "scale");
//     scale(anyfire::Grid::covering(n), anyfire::writable(y), x, 2.0f, int(n));
#ifndef ANYFIRE_KERNEL_HPP
#define ANYFIRE_KERNEL_HPP

#include <af/array.h>
#include <anyfire/kernel.h>

#include <algorithm>
#include <anyfire/check.hpp>
#include <climits>
#include <string>
#include <type_traits>
#include <utility>

namespace anyfire {

/// Its what() is not cut short, so it holds the compiler's whole log.
class KernelError : public af::exception {
  public:
    KernelError(af_err code, std::string words)
        : af::exception(code, words.c_str()), words_(std::move(words)) {}

    const char* what() const noexcept override { return words_.c_str(); }

  private:
    std::string words_;
};

struct Grid : anyfire_grid {
    Grid(const af::dim4& groupCounts, const af::dim4& groupSize) : anyfire_grid() {
        for (unsigned axis = 0; axis < 3; ++axis) {
            groups[axis] = narrow(groupCounts[axis]);
            group_size[axis] = narrow(groupSize[axis]);
        }
    }

    /// Enough groups for one thread each; the kernel must skip those past `threads`.
    static Grid covering(dim_t threads, unsigned groupSize = 256) {
        const dim_t size = std::max(groupSize, 1u);
        return Grid(af::dim4(threads / size + (threads % size != 0)), af::dim4(groupSize));
    }

  private:
    static unsigned narrow(dim_t extent) {
        if (extent < 0 || extent > UINT_MAX) {
            throw af::exception(AF_ERR_ARG, "anyfire::Grid: an extent is negative or too large");
        }
        return static_cast<unsigned>(extent);
    }
};

struct Writable {
    af_array array;
};

/// Marks an array that the kernel changes.
inline Writable writable(af::array& array) { return Writable{array.get()}; }

class Kernel {
  public:
    Kernel(std::string source, std::string entry)
        : source_(std::move(source)), entry_(std::move(entry)) {}

    /// Each argument is an array, a writable() one, or a value of the parameter's exact type.
    template <class... Arguments>
    void operator()(const Grid& grid, const Arguments&... arguments) const {
        // One expression, so that arrays made from indexing live until the launch.
        launch(grid, {describe(arguments)...});
    }

  private:
    static anyfire_argument describe(const af::array& array) {
        return anyfire_argument{ANYFIRE_ARGUMENT_READ, array.get(), nullptr, 0};
    }

    static anyfire_argument describe(const Writable& written) {
        return anyfire_argument{ANYFIRE_ARGUMENT_WRITE, written.array, nullptr, 0};
    }

    template <class Value,
              class = typename std::enable_if<std::is_trivially_copyable<Value>::value &&
                                              !std::is_pointer<Value>::value>::type>
    static anyfire_argument describe(const Value& value) {
        return anyfire_argument{ANYFIRE_ARGUMENT_VALUE, nullptr, &value, sizeof value};
    }

    void launch(const Grid& grid, std::initializer_list<anyfire_argument> arguments) const {
        char* error = nullptr;
        const af_err code =
            anyfire_launch(source_.c_str(), entry_.c_str(), &grid, arguments.begin(),
                           static_cast<unsigned>(arguments.size()), &error);
        if (error != nullptr) {
            std::string words = error;
            af_free_host(error);
            throw KernelError(code, std::move(words));
        }
        detail::check(code);
    }

    std::string source_;
    std::string entry_;
};

}  // namespace anyfire

#endif
