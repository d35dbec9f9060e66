#include "ops/file/access.hpp"

#include <fcntl.h>

#include <cerrno>

#include "common/error.hpp"

namespace anyfire::ops::file {

void refuse(const std::string& path, std::string_view why) {
    fail(AF_ERR_ARG, text("file '{}': {}", system::printable(path), why));
}

void require(bool succeeded, const std::string& path, std::string_view action) {
    if (!succeeded) {
        refuse(path, text("cannot {}: {}", action, system::errorText(errno)));
    }
}

Descriptor openFile(const std::string& path, int flags) {
    Descriptor file(open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, anyoneTheUmaskAllows));
    require(static_cast<bool>(file), path, "open it");
    return file;
}

struct stat statusOfRegular(const Descriptor& file, const std::string& path) {
    struct stat status {};
    require(fstat(file.get(), &status) == 0, path, "examine it");
    if (!S_ISREG(status.st_mode)) {
        refuse(path, "it is not a regular file");
    }
    return status;
}

}  // namespace anyfire::ops::file
