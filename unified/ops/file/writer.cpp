#include "ops/file/writer.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <limits>
#include <optional>

#include "common/error.hpp"
#include "ops/file/reader.hpp"

namespace anyfire::ops::file {
namespace {

template <class T>
void put(std::string& bytes, T value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

std::string fileHeader(int32_t count) {
    std::string bytes(1, version);
    put(bytes, count);
    return bytes;
}

std::string recordHeader(const Record& record) {
    std::string bytes;
    put(bytes, static_cast<int32_t>(record.key.size()));
    bytes += record.key;
    put(bytes, typeAndDimsBytes + record.bytes());
    put(bytes, static_cast<uint8_t>(record.type));
    for (int dim = 0; dim < maxDims; ++dim) {
        put(bytes, record.dims[dim]);
    }
    return bytes;
}

bool writeAt(const Descriptor& file, int64_t offset, std::string_view bytes) {
    return lseek(file.get(), offset, SEEK_SET) == offset && system::writeAll(file.get(), bytes);
}

bool writeDurably(const Descriptor& file, int64_t offset, std::string_view header,
                  std::string_view data) {
    return writeAt(file, offset, header) && system::writeAll(file.get(), data) &&
           fdatasync(file.get()) == 0;
}

Descriptor createDraft(const std::string& target, std::string& draft) {
    static std::atomic<unsigned> serial = 0;
    while (true) {
        draft = system::joinPath(system::parentOf(system::absolutePath(target)),
                                 text(".anyfire-{}-{}.tmp", getpid(), serial++));
        Descriptor file(
            open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, anyoneTheUmaskAllows));
        if (file || errno != EEXIST) {
            return file;
        }
    }
}

/// Writes beside the file and then takes its name. A link keeps pointing to the new one.
void replaceWith(const std::string& path, const Record& record, std::string_view data) {
    const std::string target = system::endOfLinks(path);
    std::optional<mode_t> mode;
    if (system::exists(target)) {
        mode = statusOfRegular(openFile(path, O_WRONLY), path).st_mode & ACCESSPERMS;
    }
    std::string draft;
    const Descriptor file = createDraft(target, draft);
    require(static_cast<bool>(file), path, "create a file in its folder");
    const bool saved = (!mode || fchmod(file.get(), *mode) == 0) &&
                       writeDurably(file, 0, fileHeader(1) + recordHeader(record), data) &&
                       rename(draft.c_str(), target.c_str()) == 0;
    if (!saved) {
        const int cause = errno;
        unlink(draft.c_str());
        errno = cause;
    }
    require(saved, path, "write it");
}

/// Some file systems have no locks; there, appends simply must not overlap.
class AppendLock {
  public:
    explicit AppendLock(const Descriptor& file) : descriptor_(file.get()) {
        while (flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) {
        }
    }
    AppendLock(const AppendLock&) = delete;
    /// Closing would not do: a child that was forked meanwhile has the file open too.
    ~AppendLock() { flock(descriptor_, LOCK_UN); }

  private:
    int descriptor_;
};

/// Adds the record first and counts it last, so that until then readers see the old file.
int appendTo(const std::string& path, const Record& record, std::string_view data) {
    const Descriptor file = openFile(path, O_RDWR | O_CREAT);
    const AppendLock lock(file);
    const bool isNew = statusOfRegular(file, path).st_size == 0;
    Contents contents;
    if (!isNew) {
        contents = Reader(path, Descriptor(fcntl(file.get(), F_DUPFD_CLOEXEC, 0))).wholeRecords();
    }
    const int index = contents.count();
    const int64_t end = isNew ? 0 : contents.end();
    if (index == std::numeric_limits<int>::max()) {
        refuse(path, "it has no room for another array");
    }
    // Anything past the last whole record is what an interrupted append left.
    const std::string header = (isNew ? fileHeader(0) : "") + recordHeader(record);
    const bool saved = ftruncate(file.get(), end) == 0 && writeDurably(file, end, header, data) &&
                       writeAt(file, 0, fileHeader(index + 1));
    if (!saved) {
        const int cause = errno;
        [[maybe_unused]] const int ignored = ftruncate(file.get(), end);
        errno = cause;
    }
    require(saved, path, "append to it");

    Record placed = record;
    placed.dataOffset = end + std::ssize(header);
    contents.add(std::move(placed));
    remember(statusOfRegular(file, path), std::move(contents));
    return index;
}

}  // namespace

int save(const std::string& path, const Record& record, std::string_view data, bool append) {
    if (static_cast<int64_t>(record.key.size()) > maxKeyBytes) {
        badArgument(AF_ERR_ARG, "key", text("{} bytes", record.key.size()), "at most 1 MiB");
    }
    if (append) {
        return appendTo(path, record, data);
    }
    replaceWith(path, record, data);
    return 0;
}

}  // namespace anyfire::ops::file
