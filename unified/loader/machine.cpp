#include "loader/machine.hpp"

#include "loader/findings.hpp"

namespace anyfire::loader {

Status inspectMachine() {
    Status status{.backend = "machine"};
    addCircumstances(status.notes);
    conclude(status);
    return status;
}

}  // namespace anyfire::loader
