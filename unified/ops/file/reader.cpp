#include "ops/file/reader.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <limits>
#include <utility>

#include "common/error.hpp"

namespace anyfire::ops::file {

Reader::Reader(const std::string& path) : Reader(path, openFile(path, O_RDONLY)) {}

Reader::Reader(std::string path, Descriptor file)
    : path_(std::move(path)), file_(std::move(file)), status_(statusOfRegular(file_, path_)) {
    if (status_.st_size == 0) {
        refuse(path_, "it is empty");
    }
    if (const int found = take<uint8_t>("the version"); found != version) {
        refuse(path_, text("it is not an array file: its first byte is {}, not version 1", found));
    }
    count_ = take<int32_t>("the count of arrays");
    if (count_ < 0) {
        damaged(text("the count of arrays is {}", count_));
    }
    // An append raises the count last, so only a size taken after the count is sure to cover it.
    status_ = statusOfRegular(file_, path_);
    contents_ = recall(status_);
}

Reader::~Reader() { remember(status_, std::move(contents_)); }

const Record& Reader::at(int index) {
    while (contents_.count() <= index) {
        addNextRecord();
    }
    return contents_.at(index);
}

int Reader::indexOf(const std::string& key) {
    if (const auto known = contents_.indexOf(key)) {
        return *known < count_ ? *known : -1;
    }
    for (int index = contents_.count(); index < count_; ++index) {
        if (at(index).key == key) {
            return index;
        }
    }
    return -1;
}

Contents Reader::wholeRecords() && {
    if (count_ > 0) {
        at(count_ - 1);
    }
    try {
        while (contents_.end() < status_.st_size &&
               contents_.count() < std::numeric_limits<int>::max()) {
            addNextRecord();
        }
    } catch (const Error&) {
        // The rest is part of a record.
    }
    return std::exchange(contents_, {});
}

void Reader::addNextRecord() {
    offset_ = contents_.end();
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
    contents_.add(std::move(record));
}

void Reader::readData(const Record& record, void* data) const {
    readAt(record.dataOffset, data, record.bytes());
}

void Reader::readAt(int64_t offset, void* data, int64_t bytes) const {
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

void Reader::requireRoom(int64_t bytes, std::string_view what) const {
    if (bytes > status_.st_size - offset_) {
        damaged(text("it is cut short: {} needs {} bytes and {} are left", what, bytes,
                     status_.st_size - offset_));
    }
}

template <class T>
T Reader::take(std::string_view what) {
    requireRoom(sizeof(T), what);
    T value{};
    readAt(offset_, &value, sizeof(T));
    offset_ += sizeof(T);
    return value;
}

void Reader::damaged(std::string_view how) const {
    refuse(path_, text("damaged at array {}, near byte {}: {}", contents_.count(), offset_, how));
}

}  // namespace anyfire::ops::file
