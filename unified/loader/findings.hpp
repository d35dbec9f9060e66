// Wording that several diagnoses share, and the status that findings add up to.
#pragma once

#include <anyfire/status_data.hpp>
#include <optional>
#include <string>

#include "loader/report.hpp"

namespace anyfire::loader {

/// For a failure that no check explains: the raw words, and what is unusual about this process.
Finding unknownFailure(const std::string& summary, Strings evidence);

void addCircumstances(Strings& evidence);

/// Adds the last lines of a log, each after the label.
void addLog(Strings& evidence, std::string_view label, std::string_view log);

/// Fills in the fields that repeat the blockers, and makes every text printable. `headline` is the
/// cause that stopped the load, where it is not the first.
void conclude(Status& status, std::string_view headline = {});

Status statusOf(const std::string& backend, const std::string& path, const Report& report);

Status blockedStatus(const std::string& backend, const Finding& finding);

/// For an available backend that was asked for a device that it does not have.
Status noSuchDevice(const Status& available, int index);

/// An error has 1,024 bytes, of which the entry point's name takes some.
constexpr size_t errorTextBytes = 970;

/// Fits an error message: the cause and the fix first, and last the command that tells all.
std::string errorTextOf(const std::vector<Status>& refusals, size_t bytes = errorTextBytes);

}  // namespace anyfire::loader
