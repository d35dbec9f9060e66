#include "text_output.hpp"

#include <af/util.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "terminal.hpp"

namespace anyfire::cli {
namespace {

constexpr size_t everyLine = SIZE_MAX;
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
    return status.available ? paint(Colour::Green, padded("available", 11))
                            : paint(Colour::Red, "unavailable");
}

std::string headlineOf(const Status& status) {
    return (status.available ? "" : labelOf(status.cause, status.certainty) + ": ") +
           withoutHome(status.summary);
}

/// Prints the parts of statuses, and each warning once, however many backends share it.
class Details {
  public:
    Details(size_t evidenceLines, bool withNotes)
        : evidenceLines_(evidenceLines), withNotes_(withNotes) {}

    void printAll(const Status& status) {
        printBlockers(status);
        printDevices(status);
        printComponents(status);
        for (const Finding& warning : status.warnings) {
            if (warned_.insert(warning.summary).second) {
                printFinding(
                    paint(Colour::Yellow, "warning ") + labelOf(warning.cause, warning.certainty),
                    warning);
            }
        }
        if (withNotes_) {
            printNotes(status);
        }
    }

    static void printDevices(const Status& status) {
        for (size_t i = 0; i < status.devices.size(); ++i) {
            const DeviceInfo& device = status.devices[i];
            print("  " + status.backend + ":" + std::to_string(i) + "  " + device.name + ", " +
                  std::to_string(device.memoryBytes >> 20) + " MiB, " +
                  std::to_string(device.computeUnits) + " compute units, " + device.compute);
        }
        for (size_t i = 0; status.devices.empty() && i < status.hardware.size(); ++i) {
            print("  this machine has " + status.hardware[i]);
        }
    }

    static void printNotes(const Status& status) {
        for (const std::string& note : status.notes) {
            print("  " + paint(Colour::Dim, withoutHome(note)));
        }
    }

  private:
    void printFinding(const std::string& label, const Finding& finding) const {
        print("  " + label + ": " + withoutHome(finding.summary));
        // Where the cause is unknown, the evidence is all that there is.
        const size_t count = finding.evidence.size();
        const bool whole = finding.certainty == Certainty::Unknown || count - 1 <= evidenceLines_;
        const size_t shown = whole ? count : std::min(count, evidenceLines_);
        for (size_t i = 0; i < shown; ++i) {
            printItem("seen:", finding.evidence[i]);
        }
        if (shown < count) {
            printItem("seen:", std::to_string(count - shown) + " more lines with --verbose");
        }
        for (const std::string& fix : finding.fixes) {
            printFix(fix);
        }
    }

    void printBlockers(const Status& status) const {
        std::set<std::string> printed;
        for (const Finding& blocker : status.blockers) {
            printFinding(paint(Colour::Red, labelOf(blocker.cause, blocker.certainty)), blocker);
            printed.insert(blocker.fixes.begin(), blocker.fixes.end());
        }
        for (const std::string& fix : status.fixes) {
            if (printed.count(fix) == 0) {
                print("  " + commandWithoutHome(fix));
            }
        }
    }

    static void printComponents(const Status& status) {
        size_t width = 0;
        for (const Component& component : status.components) {
            width = std::max(width, component.name.size());
        }
        for (const Component& component : status.components) {
            std::string line = "  " + padded(component.name, width);
            if (!component.available) {
                line += "  " + paint(Colour::Yellow,
                                     component.cause.empty() ? "not found" : component.cause);
            }
            for (const std::string& field : {component.version, component.path}) {
                line += field.empty() ? "" : "  " + withoutHome(field);
            }
            print(line);
        }
    }

    size_t evidenceLines_;
    bool withNotes_;
    std::set<std::string> warned_;
};

void printHeading(const Status& status) {
    print("\n" + paint(Colour::Bold, status.backend) +
          (status.path.empty() ? "" : "  " + paint(Colour::Dim, withoutHome(status.path))));
}

void printSelection(const Overview& overview) {
    if (const std::optional<Selection>& selection = overview.selection) {
        const std::string device = selection->name + ":" + std::to_string(selection->device);
        print("Programs start on " + paint(Colour::Bold, device) + ", " + selection->reason + ".");
    } else {
        print(paint(Colour::Red, "Programs get an error: ") + withoutHome(overview.selectionError));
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
    const std::string good = isBackend ? "is available" : "should load";
    const std::string bad = isBackend ? "is unavailable" : "will not work";
    print(paint(Colour::Bold, withoutHome(isBackend ? status.backend : status.path)) + " " +
          (status.available ? paint(Colour::Green, good) : paint(Colour::Red, bad)) + ": " +
          withoutHome(status.summary));
    Details(everyLine, verbose).printAll(status);
}

void printOverview(const Overview& overview, bool verbose) {
    const std::optional<Status>& machine = overview.machine;
    print(paint(Colour::Bold, af_get_revision()) + (machine ? " on " + machine->summary : "") +
          "\n");
    size_t width = 0;
    for (const Status& status : overview.backends) {
        width = std::max(width, status.backend.size());
    }
    for (const Status& status : overview.backends) {
        print(padded(status.backend, width) + "  " + verdictOf(status) + "  " + headlineOf(status));
        if (!machine && !verbose && status.available) {
            Details::printDevices(status);
        }
    }
    print("");
    printSelection(overview);
    if (!machine && !verbose) {
        print("For evidence and fixes: anyfire why BACKEND, or anyfire doctor");
        return;
    }
    Details details(verbose ? everyLine : evidenceInOverview, verbose);
    for (const Status& status : overview.backends) {
        printHeading(status);
        details.printAll(status);
    }
    if (machine) {
        printHeading(*machine);
        details.printAll(*machine);
        if (!verbose) {
            Details::printNotes(*machine);
        }
    }
}

}  // namespace anyfire::cli
