#include "text_output.hpp"

#include <af/util.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "terminal.hpp"

namespace anyfire::cli {
namespace {

constexpr size_t verdictWidth = std::string_view("unavailable").size();
// Enough to see the point, and to keep the whole machine on one screen.
constexpr size_t evidenceInOverview = 4;

void print(const std::string& line) { std::puts(line.c_str()); }

void printItem(const std::string& label, const std::string& words) {
    print("    " + paint(Colour::Dim, label) + " " + withoutHome(words));
}

void printFix(const std::string& fix) {
    print("    " + paint(Colour::Green, "fix:") + "  " + commandWithoutHome(fix));
}

std::string labelOf(const std::string& cause, Certainty certainty) {
    return certainty == Certainty::Confirmed || cause == nameOf(certainty)
               ? cause
               : cause + " (" + nameOf(certainty) + ")";
}

std::string verdictOf(const Status& status) {
    return status.available ? paint(Colour::Green, padded("available", verdictWidth))
                            : paint(Colour::Red, "unavailable");
}

std::string headlineOf(const Status& status) {
    return labelOf(status.cause, status.certainty) + ": " + withoutHome(status.summary);
}

std::string idOf(const Status& status, size_t device) {
    return status.backend + ":" + std::to_string(device);
}

std::string describeDevice(const Status& status, size_t index) {
    const DeviceInfo& device = status.devices[index];
    const char* computeLabel = status.backend == "cuda"     ? "capability "
                               : status.backend == "opencl" ? "OpenCL "
                                                            : "";
    return device.name + ", " + std::to_string(device.memoryBytes >> 20) + " MiB, " +
           std::to_string(device.computeUnits) + " compute units, " + computeLabel + device.compute;
}

std::string causesOf(const std::vector<Finding>& findings) {
    std::string causes;
    std::set<std::string> seen;
    for (const Finding& finding : findings) {
        if (seen.insert(finding.cause).second) {
            causes += (causes.empty() ? "" : ", ") + labelOf(finding.cause, finding.certainty);
        }
    }
    return causes;
}

std::string folderOf(const std::string& path) { return path.substr(0, path.rfind('/')); }

/// Neighbours that share a version and a folder, as a toolkit's libraries do, become one.
std::vector<Component> merged(const std::vector<Component>& components) {
    std::vector<Component> rows;
    const Component* previous = nullptr;
    for (const Component& component : components) {
        if (previous != nullptr && component.available == previous->available &&
            component.cause == previous->cause &&
            (!component.version.empty() || !component.cause.empty()) &&
            component.version == previous->version &&
            folderOf(component.path) == folderOf(previous->path)) {
            rows.back().name += ", " + component.name;
            rows.back().path = folderOf(component.path);
        } else {
            rows.push_back(component);
        }
        previous = &component;
    }
    return rows;
}

void printComponents(const std::vector<Component>& components) {
    for (const Component& component : components) {
        std::string line = "  " + component.name + ":";
        if (!component.available) {
            line += " " +
                    paint(Colour::Yellow, component.cause.empty() ? "not found" : component.cause);
        }
        line += component.version.empty() ? "" : " " + withoutHome(component.version);
        line += component.path.empty() ? ""
                                       : (component.version.empty() ? " " : "  ") +
                                             paint(Colour::Dim, withoutHome(component.path));
        print(line);
    }
}

void printNotes(const Status& status) {
    for (const std::string& note : status.notes) {
        print("  " + paint(Colour::Dim, withoutHome(note)));
    }
}

/// Prints the parts of statuses, and each warning once, however many backends share it.
class Details {
  public:
    /// Under an overview, the devices and each backend's main cause are on the screen already.
    Details(bool underOverview, bool verbose) : underOverview_(underOverview), verbose_(verbose) {}

    void printAll(const Status& status) {
        printBlockers(status);
        for (size_t i = 0; !(underOverview_ && status.available) && i < status.devices.size();
             ++i) {
            print("  " + idOf(status, i) + "  " + describeDevice(status, i));
        }
        for (size_t i = 0; status.devices.empty() && i < status.hardware.size(); ++i) {
            if (printed_.count(status.hardware[i]) == 0) {
                print("  this machine has " + status.hardware[i]);
            }
        }
        printComponents(verbose_ ? status.components : merged(status.components));
        for (const Finding& warning : status.warnings) {
            if (printed_.insert(warning.summary).second) {
                printTitle(
                    paint(Colour::Yellow, "warning ") + labelOf(warning.cause, warning.certainty),
                    warning);
                printBody(warning);
            }
        }
        if (verbose_) {
            printNotes(status);
        }
    }

  private:
    static void printTitle(const std::string& label, const Finding& finding) {
        print("  " + label + ": " + withoutHome(finding.summary));
    }

    void printBody(const Finding& finding) {
        // Where the cause is unknown, the evidence is all that there is.
        const size_t count = finding.evidence.size();
        const bool whole = verbose_ || !underOverview_ || finding.certainty == Certainty::Unknown ||
                           count <= evidenceInOverview + 1;
        const size_t shown = whole ? count : evidenceInOverview;
        for (size_t i = 0; i < shown; ++i) {
            printItem("seen:", finding.evidence[i]);
            printed_.insert(finding.evidence[i]);
        }
        if (shown < count) {
            printItem("seen:", std::to_string(count - shown) + " more lines with --verbose");
        }
        for (const std::string& fix : finding.fixes) {
            printFix(fix);
            printed_.insert(fix);
        }
    }

    void printBlockers(const Status& status) {
        for (const Finding& blocker : status.blockers) {
            if (!underOverview_ || status.blockers.size() > 1) {
                printTitle(paint(Colour::Red, labelOf(blocker.cause, blocker.certainty)), blocker);
            }
            printBody(blocker);
        }
        for (const std::string& fix : status.fixes) {
            if (printed_.count(fix) == 0) {
                print("  " + paint(Colour::Green, "way round:") + " " + commandWithoutHome(fix));
            }
        }
    }

    bool underOverview_;
    bool verbose_;
    std::set<std::string> printed_;
};

void printHeading(const Status& status) {
    print("\n" + paint(Colour::Bold, status.backend) +
          (status.path.empty() ? "" : "  " + paint(Colour::Dim, withoutHome(status.path))));
}

void printVerdicts(const std::vector<Status>& backends, bool withWarnings) {
    size_t width = 0;
    for (const Status& status : backends) {
        width = std::max(width, status.backend.size());
    }
    const std::string indent(width + verdictWidth + 4, ' ');
    for (const Status& status : backends) {
        const std::string start = padded(status.backend, width) + "  " + verdictOf(status) + "  ";
        if (!status.available) {
            print(start + headlineOf(status));
            continue;
        }
        for (size_t i = 0; i < status.devices.size(); ++i) {
            print((i == 0 ? start : indent) + padded(idOf(status, i), width + 2) + "  " +
                  describeDevice(status, i));
        }
        if (withWarnings && !status.warnings.empty()) {
            print(indent + paint(Colour::Yellow, "warnings: ") + causesOf(status.warnings));
        }
    }
}

void printSelection(const Overview& overview) {
    if (const std::optional<Selection>& selection = overview.selection) {
        const std::string device = selection->name + ":" + std::to_string(selection->device);
        print("Programs start on " + paint(Colour::Bold, device) + ", " + selection->reason + ".");
    } else {
        // Its first line, after the name of the function that we happened to call.
        const std::string line =
            overview.selectionError.substr(0, overview.selectionError.find('\n'));
        print(paint(Colour::Red, "Programs get an error:") +
              withoutHome(line.substr(line.find(':') + 1)));
    }
    for (const Status& status : overview.required) {
        print("Required: " + status.backend + " is " +
              (status.available ? paint(Colour::Green, "available")
                                : verdictOf(status) + "  " + headlineOf(status)));
    }
}

}  // namespace

void printStatus(const Status& status, Subject subject, bool verbose) {
    const bool isBackend = subject == Subject::Backend;
    const std::string name =
        paint(Colour::Bold, withoutHome(isBackend ? status.backend : status.path));
    if (!status.available) {
        print(name + " " + paint(Colour::Red, isBackend ? "is unavailable" : "will not work") +
              ": " + causesOf(status.blockers));
    } else if (isBackend) {
        print(name + " " + paint(Colour::Green, "is available"));
    } else {
        print(name + " " + paint(Colour::Green, "should load") + ": " +
              withoutHome(status.summary));
    }
    Details(false, verbose).printAll(status);
}

void printOverview(const Overview& overview, bool verbose) {
    const std::optional<Status>& machine = overview.machine;
    const bool brief = !machine && !verbose;
    print(paint(Colour::Bold, af_get_revision()) + (machine ? " on " + machine->summary : "") +
          "\n");
    printVerdicts(overview.backends, brief);
    print("");
    printSelection(overview);
    if (brief) {
        print("For evidence and fixes: anyfire why BACKEND, or anyfire doctor");
        return;
    }

    Details details(true, verbose);
    for (const Status& status : overview.backends) {
        printHeading(status);
        details.printAll(status);
    }
    if (machine) {
        printHeading(*machine);
        details.printAll(*machine);
        if (!verbose) {
            printNotes(*machine);
        }
    }
}

}  // namespace anyfire::cli
