#include "cuda/contact.hpp"

#include <algorithm>

#include "cuda/driver.hpp"
#include "support/failure.hpp"
#include "system/exposure.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace anyfire::cuda {
namespace {

DriverCandidate judge(const system::CudaDriverFile& file, const afp_open_request& request) {
    const system::ElfFile elf = system::inspectElf(file.path);
    if (elf.problem == system::ElfProblem::Empty) {
        return {file, DriverFlaw::Empty};
    }
    if (!elf.sound()) {
        return {file, DriverFlaw::Damaged, elf.detail};
    }
    if (file.isStub) {
        return {file, DriverFlaw::Stub};
    }
    if (system::mappedLibrary("libcuda.so") != file.path && system::addedExposureOf({file.path})) {
        return {file, DriverFlaw::Exposed};
    }
    return {file, support::isAvoided(request, file.path) ? DriverFlaw::Avoided : DriverFlaw::None};
}

/// If a sound copy passes the test, the ones before it that do not get this flaw.
template <class Test>
void prefer(std::vector<DriverCandidate>& candidates, DriverFlaw flaw, Test passes) {
    const auto best =
        std::find_if(candidates.begin(), candidates.end(), [&](const auto& candidate) {
            return candidate.flaw == DriverFlaw::None && passes(candidate.file);
        });
    if (best == candidates.end()) {
        return;
    }
    for (auto earlier = candidates.begin(); earlier != best; ++earlier) {
        if (earlier->flaw == DriverFlaw::None) {
            earlier->flaw = flaw;
        }
    }
}

std::optional<Driver> load(DriverCandidate& candidate) {
    try {
        const Driver loaded{support::Library::open(candidate.file.path)};
        int version = 0;
        if (loaded.cuDriverGetVersion(&version) != CUDA_ERROR_STUB_LIBRARY) {
            return loaded;
        }
        loaded.library.close();  // or cuBLAS would find it by its soname
        candidate.flaw = DriverFlaw::Stub;
    } catch (const support::Failure& failure) {
        candidate.flaw = DriverFlaw::Damaged;
        candidate.detail = failure.what();
    }
    return std::nullopt;
}

/// Notes the first call that fails.
class Conversation {
  public:
    Conversation(const Driver& driver, Contact& contact) : driver_(driver), contact_(contact) {}

    bool succeeds(CUresult result, const char* call) {
        if (result != CUDA_SUCCESS && contact_.result == CUDA_SUCCESS) {
            contact_.result = result;
            contact_.error = text("{} gave {}", call, driver_.describe(result));
        }
        return contact_.result == CUDA_SUCCESS;
    }

    Gpu askAbout(int ordinal) {
        CUdevice device = 0;
        succeeds(driver_.cuDeviceGet(&device, ordinal), "cuDeviceGet");
        char name[256] = {};
        succeeds(driver_.cuDeviceGetName(name, sizeof name - 1, device), "cuDeviceGetName");
        size_t memory = 0;
        succeeds(driver_.cuDeviceTotalMem(&memory, device), "cuDeviceTotalMem");
        const int major = attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
        const int minor = attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
        const int units = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
        return {.ordinal = ordinal,
                .capability = 10 * major + minor,
                .info = {.name = name,
                         .platform = "CUDA",
                         .compute = text("{}.{}", major, minor),
                         .memoryBytes = memory,
                         .computeUnits = static_cast<uint32_t>(units)}};
    }

  private:
    int attribute(CUdevice device, CUdevice_attribute which) {
        int value = 0;
        succeeds(driver_.cuDeviceGetAttribute(&value, which, device), "cuDeviceGetAttribute");
        return value;
    }

    const Driver& driver_;
    Contact& contact_;
};

Contact start(const Driver& loaded, const system::CudaDriverFile& file,
              const support::Report& report) {
    Contact contact{.driver = file};
    Conversation conversation(loaded, contact);
    loaded.cuDriverGetVersion(&contact.cudaVersion);

    report.step(text("calling cuInit in {}", file.path));
    int count = 0;
    if (!conversation.succeeds(loaded.cuInit(0), "cuInit") ||
        !conversation.succeeds(loaded.cuDeviceGetCount(&count), "cuDeviceGetCount")) {
        return contact;
    }
    adoptDriver(loaded);

    report.step(text("listing the devices of {}", file.path));
    conversation.succeeds(count == 0 ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS, "counting the devices");
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        contact.gpus.push_back(conversation.askAbout(ordinal));
    }
    if (contact.failed()) {
        contact.gpus.clear();
    }
    return contact;
}

}  // namespace

std::vector<DriverCandidate> findDriverCandidates(const afp_open_request& request) {
    std::vector<DriverCandidate> candidates;
    for (const system::CudaDriverFile& file : system::findCudaDrivers()) {
        candidates.push_back(judge(file, request));
    }
    if (candidates.size() < 2) {
        return candidates;
    }
    if (system::hostKind().isWsl) {
        prefer(candidates, DriverFlaw::NotWsl, [](const system::CudaDriverFile& file) {
            return system::contains(file.path, "/wsl/");
        });
    } else if (const auto module = system::nvidiaModuleVersion()) {
        prefer(candidates, DriverFlaw::OtherVersion, [&](const system::CudaDriverFile& file) {
            return file.version.empty() || file.version == *module ||
                   (file.isCompat && system::versionLess(*module, file.version));
        });
    }
    return candidates;
}

Contact makeContact(std::vector<DriverCandidate>& candidates, const support::Report& report) {
    const bool wasLoaded = system::mappedLibrary("libcuda.so").has_value();
    for (DriverCandidate& candidate : candidates) {
        if (candidate.flaw != DriverFlaw::None) {
            continue;
        }
        report.step(text("loading {}", candidate.file.path));
        if (const std::optional<Driver> loaded = hasDriver() ? driver() : load(candidate)) {
            Contact contact = start(*loaded, candidate.file, report);
            contact.wasLoaded = wasLoaded;
            return contact;
        }
    }
    return {};
}

}  // namespace anyfire::cuda
