#include "ops/array_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <limits>

#include "common/error.hpp"

namespace anyfire::ops {
namespace {

using system::Descriptor;

constexpr char version = 1;
constexpr int64_t maxKeyBytes = int64_t{1} << 20;
constexpr int64_t typeAndDimsBytes = 1 + maxDims * sizeof(int64_t);
constexpr mode_t anyoneTheUmaskAllows = 0666;

[[noreturn]] void refuse(const std::string& path, std::string_view why) {
    fail(AF_ERR_ARG, text("file '{}': {}", system::printable(path), why));
}

void require(bool succeeded, const std::string& path, std::string_view action) {
    if (!succeeded) {
        refuse(path, text("cannot {}: {}", action, system::errorText(errno)));
    }
}

/// Opening does not wait, even if the path turns out to be a pipe.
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

/// Adds the record first and counts it last, so that until then readers see the old file.
int appendTo(const std::string& path, const Record& record, std::string_view data) {
    const Descriptor file = openFile(path, O_RDWR | O_CREAT);
    // Some file systems have no locks; there, appends simply must not overlap.
    while (flock(file.get(), LOCK_EX) != 0 && errno == EINTR) {
    }
    int index = 0;
    int64_t end = 0;
    if (statusOfRegular(file, path).st_size > 0) {
        ArrayFileReader reader(path, Descriptor(fcntl(file.get(), F_DUPFD_CLOEXEC, 0)));
        while (reader.next() || reader.adoptUncounted()) {
        }
        index = reader.count();
        end = reader.end();
    }
    if (index == std::numeric_limits<int>::max()) {
        refuse(path, "it has no room for another array");
    }
    // Anything past the last whole record is what an interrupted append left.
    const std::string header = (end == 0 ? fileHeader(0) : "") + recordHeader(record);
    const bool saved = ftruncate(file.get(), end) == 0 && writeDurably(file, end, header, data) &&
                       writeAt(file, 0, fileHeader(index + 1));
    if (!saved) {
        const int cause = errno;
        [[maybe_unused]] const int ignored = ftruncate(file.get(), end);
        errno = cause;
    }
    require(saved, path, "append to it");
    return index;
}

}  // namespace

ArrayFileReader::ArrayFileReader(const std::string& path)
    : ArrayFileReader(path, openFile(path, O_RDONLY)) {}

ArrayFileReader::ArrayFileReader(std::string path, Descriptor file)
    : path_(std::move(path)), file_(std::move(file)), size_(statusOfRegular(file_, path_).st_size) {
    if (size_ == 0) {
        refuse(path_, "it is empty");
    }
    if (const int found = take<uint8_t>("the version"); found != version) {
        refuse(path_, text("it is not an array file: its first byte is {}, not version 1", found));
    }
    count_ = take<int32_t>("the count of arrays");
    if (count_ < 0) {
        damaged(text("the count of arrays is {}", count_));
    }
}

std::optional<Record> ArrayFileReader::next() {
    if (recordsRead_ == count_) {
        return {};
    }
    return readRecord();
}

bool ArrayFileReader::adoptUncounted() {
    const int64_t start = offset_;
    if (start == size_ || count_ == std::numeric_limits<int>::max()) {
        return false;
    }
    try {
        readRecord();
    } catch (const Error&) {
        offset_ = start;
        return false;
    }
    ++count_;
    return true;
}

Record ArrayFileReader::readRecord() {
    const int64_t keyBytes = take<int32_t>("the key's length");
    if (keyBytes < 0 || keyBytes > maxKeyBytes) {
        damaged(text("the key's length is {}", keyBytes));
    }
    requireRoom(keyBytes, "the key");
    Record record;
    record.key.resize(keyBytes);
    readAt(offset_, record.key.data(), keyBytes);
    offset_ += keyBytes;

    const auto length = take<int64_t>("the record's length");
    const int type = take<uint8_t>("the type");
    if (type >= AFP_TYPE_COUNT) {
        damaged(text("the type is {}, which is unknown", type));
    }
    record.type = static_cast<Type>(type);
    const auto extents = take<std::array<int64_t, maxDims>>("the dims");
    record.dims = Dims(extents[0], extents[1], extents[2], extents[3]);
    try {
        requireValid(record.dims);
    } catch (const Error&) {
        damaged(text("the dims are {}", toString(record.dims)));
    }
    if (length != typeAndDimsBytes + record.bytes()) {
        damaged(text("the record's length is {}, but {} {} takes {}", length, toString(record.dims),
                     nameOf(record.type), typeAndDimsBytes + record.bytes()));
    }
    requireRoom(record.bytes(), "the data");
    record.dataOffset = offset_;
    offset_ += record.bytes();
    ++recordsRead_;
    return record;
}

void ArrayFileReader::readData(const Record& record, void* data) const {
    readAt(record.dataOffset, data, record.bytes());
}

void ArrayFileReader::readAt(int64_t offset, void* data, int64_t bytes) const {
    for (int64_t done = 0; done < bytes;) {
        const ssize_t got =
            pread(file_.get(), static_cast<char*>(data) + done, bytes - done, offset + done);
        if (got == 0) {
            refuse(path_, "it shrank while it was being read");
        }
        require(got > 0 || errno == EINTR, path_, "read it");
        done += std::max<ssize_t>(got, 0);
    }
}

void ArrayFileReader::requireRoom(int64_t bytes, std::string_view what) const {
    if (bytes > size_ - offset_) {
        damaged(text("it is cut short: {} needs {} bytes and {} are left", what, bytes,
                     size_ - offset_));
    }
}

template <class T>
T ArrayFileReader::take(std::string_view what) {
    requireRoom(sizeof(T), what);
    T value{};
    readAt(offset_, &value, sizeof(T));
    offset_ += sizeof(T);
    return value;
}

void ArrayFileReader::damaged(std::string_view how) const {
    refuse(path_, text("damaged at array {}, near byte {}: {}", recordsRead_, offset_, how));
}

int saveRecord(const std::string& path, const Record& record, std::string_view data, bool append) {
    if (static_cast<int64_t>(record.key.size()) > maxKeyBytes) {
        badArgument(AF_ERR_ARG, "key", text("{} bytes", record.key.size()), "at most 1 MiB");
    }
    if (append) {
        return appendTo(path, record, data);
    }
    replaceWith(path, record, data);
    return 0;
}

}  // namespace anyfire::ops
