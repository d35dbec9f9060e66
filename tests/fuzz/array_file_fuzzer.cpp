#include <sys/mman.h>
#include <unistd.h>

#include "common/error.hpp"
#include "fuzzer.hpp"
#include "ops/file/reader.hpp"
#include "ops/file/writer.hpp"

namespace anyfire::fuzz {
namespace {

/// A file in memory that now holds these bytes.
std::string fileWith(std::string_view bytes) {
    static const int file = memfd_create("arrays", MFD_CLOEXEC);
    require(
        ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
        "the input is written");
    return text("/proc/self/fd/{}", file);
}

/// Each record's key and data.
std::vector<std::string> readAll(const std::string& path, size_t fileBytes) {
    std::vector<std::string> contents;
    ops::file::Reader reader(path);
    for (int index = 0; index < reader.count(); ++index) {
        const ops::file::Record& record = reader.at(index);
        require(static_cast<size_t>(record.bytes()) < fileBytes, "an array fits its file");
        std::string data(record.bytes(), '\0');
        reader.readData(record, data.data());
        contents.push_back(record.key + data);
    }
    return contents;
}

}  // namespace

std::vector<std::string> seeds() {
    const std::string path = fileWith("");
    ops::file::save(path, {"first", u8, Dims(2, 2)}, "abcd", true);
    ops::file::save(path, {"", c64, Dims(0)}, "", true);
    ops::file::save(path, {"third", f32, Dims(1, 1, 1, 2)}, "12345678", true);
    const std::string file = system::readFile(path).value();
    require(
        readAll(path, file.size()) == std::vector<std::string>{"firstabcd", "", "third12345678"},
        "the seed is read rightly");
    return {file};
}

void feed(std::string_view bytes) {
    const std::string path = fileWith(bytes);
    std::vector<std::string> before;
    try {
        before = readAll(path, bytes.size());
    } catch (const Error& error) {
        require(error.code() == AF_ERR_ARG && system::contains(error.what(), path),
                "a refusal names the file");
        return;
    }
    ops::file::save(path, {"new", u8, Dims(1)}, "x", true);
    const std::vector<std::string> after = readAll(path, SIZE_MAX);
    require(after.size() > before.size() &&
                std::equal(before.begin(), before.end(), after.begin()) && after.back() == "newx",
            "appending keeps what could be read");
}

}  // namespace anyfire::fuzz
