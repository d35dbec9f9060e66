#pragma once

#include <af/defines.h>

#include <atomic>
#include <mutex>
#include <optional>
#include <string>

#include "loader/plugin.hpp"
#include "loader/probe.hpp"

namespace anyfire::loader {

/// Runs `attempt` on the device. Where none was named and the first is busy, as on a node whose
/// GPUs are in exclusive mode, it goes on to the next.
Status onFirstFreeDevice(int device, const std::function<Status(int)>& attempt);

/// One plugin, and what this process knows about it. It is never destroyed. A failure is kept, so
/// asking again is quick, until forget().
class Backend {
  public:
    Backend(af_backend id, std::string name) : id_(id), name_(std::move(name)) {}

    af_backend id() const { return id_; }
    const std::string& name() const { return name_; }

    /// Starts no driver in this process.
    Status status();

    /// A fresh and full look, all of it in the probe. `device` may be anyDevice.
    Status examine(int device);

    /// Starts the drivers here, once the probe has run a kernel on `device`.
    Status open(int device);

    /// Runs the call that opens a device of an open backend, never two at once.
    Status openDevice(int index, const ReportingCall& call);

    /// Of an open backend. The table stays at this address.
    const afp_plugin& plugin() const { return *table_; }

    /// Drops what is known, unless a device is in use.
    void forget();

    /// Whether this is a forked child of the process that started the drivers.
    bool forked() const { return forked_; }
    void noteFork();

  private:
    struct Knowledge {
        std::optional<Report> report;
        bool open = false;   ///< the report is this process's own, and contact succeeded
        bool stale = false;  ///< no remembered verdict may be used
    };

    void learn(std::optional<int> trial);
    Report investigate(std::optional<int> trial);
    Report probeOrLoad(const ProbeRequest& request);
    std::optional<Report> locate();
    bool loadHere(Report& report);
    Report contactHere(const Report& earlier);
    void explainLoadError(Report& report, bool here) const;
    Status describe(const Report& report) const;

    const af_backend id_;
    const std::string name_;
    std::mutex mutex_;
    Knowledge known_;
    std::string path_;
    Strings searchNotes_;
    std::optional<afp_plugin> table_;
    bool inUse_ = false;
    std::atomic<bool> driversStarted_ = false;
    std::atomic<bool> forked_ = false;
};

}  // namespace anyfire::loader
