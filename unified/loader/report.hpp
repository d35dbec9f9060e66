// What a plugin said about the machine. It is made of records, which are the same whether they were
// written in this process, came down the probe's pipe, or were remembered on disk.
#pragma once

#include <anyfire/plugin/status.h>

#include <anyfire/status_data.hpp>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "system/strings.hpp"

namespace anyfire::loader {

using system::Strings;

struct Record {
    enum class Kind : char {
        Blocker = 'b',
        Warning = 'w',
        Device = 'd',
        Component = 'c',
        Note = 'n',
        Hardware = 'h',
        Driver = 'r',
        File = 'f',
        Variable = 'v',
        Step = 's',
        Avoided = 'a',    // a driver, and the finding that says how it died
        Started = 'S',    // the probe process is running
        Surveyed = 'U',   // vendor code runs from here on
        LoadError = 'L',  // dlopen's words
        Trial = 'T',      // the device that is about to be opened
        Frame = 'K',      // a library on the stack of a probe that is crashing
        Finished = 'F',   // whether the backend is usable
    };

    Kind kind;
    Strings fields;
};

Record recordOf(Record::Kind kind, const Finding& finding);
Record avoidedRecord(const std::string& driver, const Finding& finding);
Record finishedRecord(bool usable);

std::string encode(const Record& record);

/// The whole records at the start of the bytes; a writer that died may have left half of one.
std::vector<Record> decode(std::string_view bytes);

using RecordSink = std::function<void(const Record&)>;

/// The callbacks through which a plugin writes to a sink, which must outlive them.
afp_report callbacksFor(const RecordSink& sink);

struct AvoidedDriver {
    std::string path;
    Finding finding;
};

struct Report {
    std::string transcript;  ///< every record so far, encoded

    std::vector<Finding> blockers;
    std::vector<Finding> warnings;
    std::vector<DeviceInfo> devices;
    std::vector<Component> components;
    std::vector<AvoidedDriver> avoided;
    Strings notes;
    Strings hardware;
    Strings drivers;
    Strings files;
    Strings variables;
    Strings stack;
    std::string headline;  ///< the cause that stopped the load, where it is not the deepest
    std::string lastStep;
    std::string causeIfFatal;
    std::optional<std::string> loadError;
    std::optional<int> triedDevice;
    bool started = false;
    bool surveyed = false;
    bool finished = false;
    bool usable = false;

    /// Ignores a record that is malformed.
    void add(const Record& record);
    void addEncoded(std::string_view bytes);
    /// Adds a blocker, and ends the report.
    void fail(const Finding& finding);
    RecordSink sink();

    Strings avoidedPaths() const;
};

/// The device to start on.
int defaultDevice(const std::vector<DeviceInfo>& devices);

}  // namespace anyfire::loader
