// Runs a program one point at a time, with every value held in a double. To stay short, it takes
// only f32, f64, b8 and indices, a dozen operations, stores and sums.
#pragma once

#include <anyfire/plugin/program.h>

#include <array>
#include <vector>

namespace example {

/// Null if the interpreter can run the program.
const char* whatIsLacking(const afp_program& program);

class Program {
  public:
    explicit Program(const afp_program& source);

    void run(const afp_arguments& arguments) const;

  private:
    using Point = std::array<int64_t, AFP_MAX_AXES>;
    using Values = std::array<double, AFP_MAX_VALUES>;

    bool advance(Point& point, bool alongRow) const;
    int64_t indexAt(const afp_access& access, const Point& point) const;
    void* addressAt(const afp_access& access, const Point& point, const afp_arguments& arguments,
                    int64_t extra = 0) const;
    double evaluate(size_t index, const Values& values, const Point& point,
                    const afp_arguments& arguments) const;

    // Copies, since a plugin may keep no pointer into what it was given.
    int axisCount_;
    int rowBegin_;
    int rowEnd_;
    std::vector<int64_t> extent_;
    std::vector<afp_value> values_;
    std::vector<afp_access> accesses_;
    std::vector<afp_sink> sinks_;
    std::vector<afp_type> bufferTypes_;
};

}  // namespace example
