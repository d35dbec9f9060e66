// Transforms through FFTW's interface, which MKL offers too.
#include <algorithm>
#include <cstdint>
#include <mutex>

#include "cpu/math/routines.hpp"
#include "cpu/workers.hpp"
#include "support/optional_library.hpp"
#include "support/plan_cache.hpp"
#include "system/files.hpp"

namespace anyfire::cpu {
namespace {

using support::addressOf;
using support::FftShape;

constexpr const char* singleSonames[] = {"libfftw3f.so.3", "libmkl_rt.so.3", "libmkl_rt.so.2"};
constexpr const char* doubleSonames[] = {"libfftw3.so.3", "libmkl_rt.so.3", "libmkl_rt.so.2"};

constexpr support::OptionalLibrary singleLibrary{
    "FFTW (f32)", singleSonames, "ANYFIRE_FFTWF_LIBRARY", "f32 and c32 Fourier transforms",
    "install FFTW (apt install libfftw3-single3, or dnf install fftw-libs)"};
constexpr support::OptionalLibrary doubleLibrary{
    "FFTW (f64)", doubleSonames, "ANYFIRE_FFTW_LIBRARY", "f64 and c64 Fourier transforms",
    "install FFTW (apt install libfftw3-double3, or dnf install fftw-libs)"};

/// FFTW_ESTIMATE: planning is quick, leaves the arrays alone, and picks the same plan in every run.
constexpr unsigned planningFlags = 1U << 6;

/// Fewer points than this are not worth a thread.
constexpr int64_t pointsPerThread = 16384;

/// fftw_iodim64.
struct Axis {
    ptrdiff_t length;
    ptrdiff_t inputStride;
    ptrdiff_t outputStride;
};

using Handle = void*;
using JobRunner = void (*)(void* (*work)(char*), char* jobs, size_t jobBytes, int count, void*);

void runJobs(void* (*work)(char*), char* jobs, size_t jobBytes, int count, void*) {
    // FFTW does not say how large its jobs are, but was only allowed threads that are worth it.
    const double nanosecondsEach = 5.0 * pointsPerThread;
    Tasks(count, nanosecondsEach * count).forEachRange([&](int64_t first, int64_t end) {
        for (int64_t job = first; job < end; ++job) {
            work(jobs + job * jobBytes);
        }
    });
}

/// One precision's functions, whose names differ only in their prefix.
class Fftw {
  public:
    Fftw(const support::Library& library, const std::string& prefix)
        : library_(library), prefix_(prefix) {
        bind(planComplex_, "plan_guru64_dft");
        bind(planFromReal_, "plan_guru64_dft_r2c");
        bind(planToReal_, "plan_guru64_dft_c2r");
        bind(executeComplex_, "execute_dft");
        bind(executeFromReal_, "execute_dft_r2c");
        bind(executeToReal_, "execute_dft_c2r");
        bind(destroy_, "destroy_plan");
        shareThreads();
    }

    Handle plan(const FftShape& shape, void* input, void* output);

    void execute(Handle plan, afp_fft_kind kind, void* input, void* output) const {
        switch (kind) {
            case AFP_FFT_FROM_REAL: return executeFromReal_(plan, input, output);
            case AFP_FFT_TO_REAL: return executeToReal_(plan, input, output);
            default: return executeComplex_(plan, input, output);
        }
    }

    void destroy(Handle plan) {
        const std::lock_guard lock(planner_);
        destroy_(plan);
    }

    support::OptionalLibrary::Trial describe() const {
        const char* version = library_.find<const char*>((prefix_ + "version").c_str());
        return {library_.path(), version != nullptr ? version : ""};
    }

  private:
    template <class Function>
    void bind(Function& function, const char* stem) {
        function = library_.need<Function>((prefix_ + stem).c_str());
    }

    void shareThreads();

    using PlanReal = Handle (*)(int, const Axis*, int, const Axis*, void*, void*, unsigned);
    using Execute = void (*)(Handle, void*, void*);

    support::Library library_;
    std::string prefix_;
    /// Only executing a plan is thread-safe.
    std::mutex planner_;
    Handle (*planComplex_)(int, const Axis*, int, const Axis*, void*, void*, int,
                           unsigned) = nullptr;
    PlanReal planFromReal_ = nullptr;
    PlanReal planToReal_ = nullptr;
    Execute executeComplex_ = nullptr;
    Execute executeFromReal_ = nullptr;
    Execute executeToReal_ = nullptr;
    void (*destroy_)(Handle) = nullptr;
    void (*setThreads_)(int) = nullptr;
    int (*getThreads_)() = nullptr;
};

/// FFTW's threading is a second library. Given our threads to run its jobs, it starts none itself.
void Fftw::shareThreads() {
    const std::string name =
        prefix_ == "fftwf_" ? "libfftw3f_threads.so.3" : "libfftw3_threads.so.3";
    const std::string path = system::joinPath(system::parentOf(library_.path()), name);
    if (!system::fileNameOf(library_.path()).starts_with("libfftw3") || !system::exists(path)) {
        return;
    }
    const support::Library threads = support::Library::open(path);
    const auto named = [&](const char* stem) { return prefix_ + stem; };
    const auto start = threads.find<int (*)()>(named("init_threads").c_str());
    const auto setRunner =
        threads.find<void (*)(JobRunner, void*)>(named("threads_set_callback").c_str());
    // Both came with FFTW 3.3.9.
    getThreads_ = threads.find<int (*)()>(named("planner_nthreads").c_str());
    if (start == nullptr || setRunner == nullptr || getThreads_ == nullptr || start() == 0) {
        return;
    }
    setRunner(runJobs, nullptr);
    setThreads_ = threads.need<void (*)(int)>(named("plan_with_nthreads").c_str());
    // The host program may plan with the same FFTW, and knows nothing of our lock.
    threads.need<void (*)()>(named("make_planner_thread_safe").c_str())();
}

Handle Fftw::plan(const FftShape& shape, void* input, void* output) {
    // FFTW lists the fastest axis last.
    Axis axes[3] = {};
    ptrdiff_t inputStride = shape.inputStride;
    ptrdiff_t outputStride = 1;
    for (int dim = 0; dim < shape.rank; ++dim) {
        axes[shape.rank - 1 - dim] = {shape.length[dim], inputStride, outputStride};
        inputStride *= dim == 0 ? shape.inputRows() : shape.length[dim];
        outputStride *= dim == 0 ? shape.outputRows() : shape.length[dim];
    }
    const Axis batch{shape.batches, shape.inputDistance, outputStride};
    const int64_t points = shape.length[0] * shape.columns() * shape.batches;

    const std::lock_guard lock(planner_);
    const int hostsThreads = setThreads_ != nullptr ? getThreads_() : 1;
    if (setThreads_ != nullptr) {
        setThreads_(
            static_cast<int>(std::clamp<int64_t>(points / pointsPerThread, 1, threadCount())));
    }
    Handle plan = nullptr;
    if (shape.isReal()) {
        const PlanReal planReal = shape.isInverse() ? planToReal_ : planFromReal_;
        plan = planReal(shape.rank, axes, 1, &batch, input, output, planningFlags);
    } else {
        const int sign = shape.isInverse() ? 1 : -1;
        plan = planComplex_(shape.rank, axes, 1, &batch, input, output, sign, planningFlags);
    }
    if (setThreads_ != nullptr) {
        setThreads_(hostsThreads);
    }
    return plan;
}

struct SingleFftw : Fftw {
    explicit SingleFftw(const support::Library& library) : Fftw(library, "fftwf_") {}
};

struct DoubleFftw : Fftw {
    explicit DoubleFftw(const support::Library& library) : Fftw(library, "fftw_") {}
};

Fftw& fftwFor(afp_type type) {
    if (support::isDouble(type)) {
        static Fftw* const loaded = doubleLibrary.load<DoubleFftw>();
        return *loaded;
    }
    static Fftw* const loaded = singleLibrary.load<SingleFftw>();
    return *loaded;
}

/// A plan may be run on other arrays only if they are aligned like the first, and are one
/// array only if those were.
struct PlanKey {
    FftShape shape;
    uintptr_t inputAlignment;
    uintptr_t outputAlignment;
    bool isInPlace;

    bool operator==(const PlanKey&) const = default;
};

uintptr_t alignmentOf(const void* address) { return reinterpret_cast<uintptr_t>(address) % 64; }

}  // namespace

void fft(afp_device*, const afp_fft* request) {
    static auto* const plans = new support::PlanCache<PlanKey, void>;
    Fftw& library = fftwFor(request->type);
    const FftShape shape(*request);
    void* input = addressOf(request->input, shape.inputType());
    void* output = addressOf(request->output, shape.outputType());

    const PlanKey key{shape, alignmentOf(input), alignmentOf(output), input == output};
    const std::shared_ptr<void> plan = plans->get(key, request->plans_to_keep, [&] {
        Handle made = library.plan(shape, input, output);
        if (made == nullptr) {
            support::decline("FFTW has no plan for this transform");
        }
        return std::shared_ptr<void>(made, [&library](Handle old) { library.destroy(old); });
    });
    library.execute(plan.get(), shape.kind, input, output);
}

void reportFftw(const support::Report& report, afp_open_depth depth) {
    singleLibrary.report(report, depth, [] { return fftwFor(AFP_C32).describe(); });
    doubleLibrary.report(report, depth, [] { return fftwFor(AFP_C64).describe(); });
}

}  // namespace anyfire::cpu
