#include "system/elf.hpp"

#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <map>
#include <memory>

#include "system/files.hpp"
#include "system/text.hpp"

/// The linker's name for the header of the file that this code is in.
extern "C" const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

namespace anyfire::system {
namespace {

// Far above any real library; they bound the work that a damaged file can cause.
constexpr size_t maxListLength = 4096;
constexpr size_t maxTextBytes = size_t{256} << 20;

constexpr ElfW(Half) versionIndexMask = 0x7fff;
constexpr uint64_t programFlag = 0x08000000;  // DF_1_PIE, which old C libraries lack

struct Rejection {
    ElfProblem problem;
    std::string detail;
};

[[noreturn]] void corrupt(std::string detail) {
    throw Rejection{ElfProblem::Corrupt, std::move(detail)};
}

ElfFile rejected(ElfProblem problem, std::string detail) {
    return {.problem = problem, .detail = std::move(detail)};
}

std::string machineName(unsigned machine) {
    switch (machine) {
        case EM_X86_64: return "x86-64";
        case EM_386: return "i386";
        case EM_AARCH64: return "aarch64";
        case EM_ARM: return "arm";
        case EM_PPC64: return "ppc64";
        case 243: return "riscv";  // EM_RISCV, which old C libraries lack
        case EM_S390: return "s390";
        default: return text("machine {}", machine);
    }
}

class Parser {
  public:
    explicit Parser(std::string_view bytes) : bytes_(bytes) {}

    ElfFile parse(ElfDetail detail) {
        checkIdentity();
        readSegments();
        readDynamicSection();
        readNames();
        readVersionsNeeded();
        readVersionsDefined();
        if (detail == ElfDetail::Symbols) {
            readSymbols();
        }
        return std::move(file_);
    }

  private:
    std::string_view slice(uint64_t offset, uint64_t size) const {
        if (offset > bytes_.size() || size > bytes_.size() - offset) {
            corrupt(text("it is cut short: it has {} bytes, and its headers describe {} or more",
                         bytes_.size(), std::max(offset, offset + size)));
        }
        return bytes_.substr(offset, size);
    }

    template <class Record>
    Record read(uint64_t offset, uint64_t index = 0) const {
        Record record;
        std::memcpy(&record, slice(offset + index * sizeof record, sizeof record).data(),
                    sizeof record);
        return record;
    }

    void checkIdentity() const {
        if (bytes_.empty()) {
            throw Rejection{ElfProblem::Empty, "it is empty (0 bytes)"};
        }
        if (!bytes_.starts_with(ELFMAG)) {
            corrupt(text("it is not an ELF file: its {} bytes begin with \"{}\"", bytes_.size(),
                         printable(bytes_.substr(0, 40))));
        }
        // The 32-bit header is the shorter, and agrees with the other as far as e_machine.
        const auto header = read<Elf32_Ehdr>(0);
        const ElfW(Ehdr)& ours = __ehdr_start;
        const bool sameOrder = header.e_ident[EI_DATA] == ours.e_ident[EI_DATA];
        const unsigned machine = sameOrder ? header.e_machine : __builtin_bswap16(header.e_machine);
        if (!sameOrder || header.e_ident[EI_CLASS] != ours.e_ident[EI_CLASS] ||
            machine != ours.e_machine) {
            throw Rejection{
                ElfProblem::WrongArchitecture,
                text("it is built for {} ({}-bit), and this process is {}", machineName(machine),
                     header.e_ident[EI_CLASS] == ELFCLASS32 ? 32 : 64, hostArchitecture())};
        }
        if (header.e_type != ET_DYN && header.e_type != ET_EXEC) {
            throw Rejection{ElfProblem::NotLibrary, "it is an ELF file, but no shared library"};
        }
    }

    void readSegments() {
        const auto header = read<ElfW(Ehdr)>(0);
        if (header.e_phentsize != sizeof(ElfW(Phdr))) {
            corrupt("its program headers have the wrong size");
        }
        for (size_t i = 0; i < header.e_phnum; ++i) {
            const auto segment = read<ElfW(Phdr)>(header.e_phoff, i);
            if (segment.p_type == PT_LOAD) {
                // The dynamic loader maps these unchecked, and the first touch is then a SIGBUS.
                slice(segment.p_offset, segment.p_filesz);
                loads_.push_back(segment);
            } else if (segment.p_type == PT_DYNAMIC) {
                dynamic_ = segment;
            }
        }
    }

    void readDynamicSection() {
        if (dynamic_.p_filesz == 0) {
            throw Rejection{ElfProblem::NotLibrary, "it has no dynamic section"};
        }
        const uint64_t start = offsetOf(dynamic_.p_vaddr);
        for (size_t i = 0;; ++i) {
            const auto entry = read<ElfW(Dyn)>(start, i);
            if (i == maxListLength) {
                corrupt("its dynamic section does not end");
            }
            if (entry.d_tag == DT_NULL) {
                break;
            }
            if (entry.d_tag == DT_NEEDED) {
                neededNames_.push_back(entry.d_un.d_val);
            }
            tags_[entry.d_tag] = entry.d_un.d_val;
        }
        if (!has(DT_STRTAB) || !has(DT_STRSZ) || !has(DT_SYMTAB)) {
            corrupt("its dynamic section lacks the symbol tables");
        }
        strings_ = slice(table(DT_STRTAB), tags_[DT_STRSZ]);
        file_.hasAuditors = has(DT_AUDIT) || has(DT_DEPAUDIT);
        file_.refusesDlopen = read<ElfW(Ehdr)>(0).e_type == ET_EXEC ||
                              (tags_[DT_FLAGS_1] & (programFlag | DF_1_NOOPEN)) != 0;
    }

    bool has(int64_t tag) const { return tags_.count(tag) != 0; }

    /// The place in the file of the table whose address a tag gives.
    uint64_t table(int64_t tag) const { return offsetOf(tags_.at(tag)); }

    uint64_t offsetOf(uint64_t address) const {
        for (const ElfW(Phdr) & load : loads_) {
            if (address >= load.p_vaddr && address - load.p_vaddr < load.p_filesz) {
                return load.p_offset + (address - load.p_vaddr);
            }
        }
        corrupt("its dynamic section points outside the file");
    }

    std::string counted(std::string_view name) {
        textBytes_ += name.size() + sizeof(std::string);
        if (textBytes_ > maxTextBytes) {
            corrupt(text("its names take more than {} MiB", maxTextBytes >> 20));
        }
        return std::string(name);
    }

    std::string name(uint64_t offset) {
        const size_t end = strings_.find('\0', offset);
        if (end == std::string_view::npos) {
            corrupt("a name lies outside its string table");
        }
        return counted(strings_.substr(offset, end - offset));
    }

    void readNames() {
        for (const uint64_t offset : neededNames_) {
            file_.needed.push_back(name(offset));
        }
        if (has(DT_SONAME)) {
            file_.soname = name(tags_[DT_SONAME]);
        }
        file_.hasRunPath = has(DT_RUNPATH);
        if (const int64_t tag = file_.hasRunPath ? DT_RUNPATH : DT_RPATH; has(tag)) {
            if (const std::string path = name(tags_[tag]); !path.empty()) {
                file_.searchPath = split(path, ":");
            }
        }
    }

    /// Walks one of the version tables, whose records each give the distance to the next.
    template <class Record, class Visit>
    void walk(uint64_t offset, ElfW(Word) Record::*next, Visit visit) {
        for (;;) {
            if (++versionRecords_ > maxListLength) {
                corrupt("its version tables do not end");
            }
            const auto record = read<Record>(offset);
            visit(record, offset);
            if (record.*next == 0) {
                return;
            }
            offset += record.*next;
        }
    }

    void readVersionsNeeded() {
        using Need = ElfW(Verneed);
        using Version = ElfW(Vernaux);
        if (!has(DT_VERNEED)) {
            return;
        }
        walk(table(DT_VERNEED), &Need::vn_next, [&](const Need& need, uint64_t offset) {
            walk(offset + need.vn_aux, &Version::vna_next, [&](const Version& version, uint64_t) {
                file_.versionsNeeded.push_back({name(need.vn_file), name(version.vna_name),
                                                (version.vna_flags & VER_FLG_WEAK) != 0});
                versionNames_[version.vna_other] = file_.versionsNeeded.back().version;
            });
        });
    }

    void readVersionsDefined() {
        using Version = ElfW(Verdef);
        if (!has(DT_VERDEF)) {
            return;
        }
        walk(table(DT_VERDEF), &Version::vd_next, [&](const Version& version, uint64_t offset) {
            if (!(version.vd_flags & VER_FLG_BASE)) {
                const auto first = read<ElfW(Verdaux)>(offset + version.vd_aux);
                file_.versionsDefined.push_back(name(first.vda_name));
                versionNames_[version.vd_ndx] = file_.versionsDefined.back();
            }
        });
    }

    /// One more than the highest symbol that a relocation uses.
    uint64_t relocatedSymbolCount() const {
        constexpr std::pair<int64_t, int64_t> tables[] = {{DT_RELA, DT_RELASZ},
                                                          {DT_JMPREL, DT_PLTRELSZ}};
        uint64_t count = 0;
        for (const auto& [start, size] : tables) {
            const uint64_t records =
                has(start) && has(size) ? tags_.at(size) / sizeof(Elf64_Rela) : 0;
            const uint64_t offset = records > 0 ? table(start) : 0;
            for (uint64_t i = 0; i < records; ++i) {
                const uint64_t symbol = ELF64_R_SYM(read<Elf64_Rela>(offset, i).r_info);
                count = std::max(count, symbol + 1);
            }
        }
        return count;
    }

    /// No field holds it: the symbols end with the last chain of the hash table.
    uint64_t symbolCount() const {
        if (has(DT_HASH)) {
            return read<uint32_t>(table(DT_HASH), 1);
        }
        if (!has(DT_GNU_HASH)) {
            return 0;
        }
        struct Header {
            uint32_t bucketCount, firstHashed, bloomWords, bloomShift;
        };
        const auto header = read<Header>(table(DT_GNU_HASH));
        const uint64_t buckets =
            table(DT_GNU_HASH) + sizeof header + header.bloomWords * sizeof(ElfW(Addr));
        const uint64_t chains = buckets + header.bucketCount * sizeof(uint32_t);
        uint64_t last = 0;
        for (uint32_t i = 0; i < header.bucketCount; ++i) {
            last = std::max<uint64_t>(last, read<uint32_t>(buckets, i));
        }
        if (last == 0 || last < header.firstHashed) {
            // Where nothing is exported, GNU ld's table does not count the undefined symbols.
            return std::max<uint64_t>(header.firstHashed, relocatedSymbolCount());
        }
        while (!(read<uint32_t>(chains, last - header.firstHashed) & 1)) {
            ++last;
        }
        return last + 1;
    }

    void readSymbols() {
        const uint64_t count = symbolCount();
        const uint64_t symbols = table(DT_SYMTAB);
        const uint64_t versions = has(DT_VERSYM) ? table(DT_VERSYM) : 0;
        for (uint64_t i = 1; i < count; ++i) {
            const auto symbol = read<ElfW(Sym)>(symbols, i);
            const unsigned binding = ELF64_ST_BIND(symbol.st_info);
            if (binding == STB_LOCAL) {
                continue;
            }
            const unsigned version =
                versions ? read<ElfW(Half)>(versions, i) & versionIndexMask : 0;
            file_.symbols.push_back({name(symbol.st_name), counted(versionNames_[version]),
                                     symbol.st_shndx != SHN_UNDEF, binding == STB_WEAK});
        }
    }

    std::string_view bytes_;
    std::string_view strings_;
    std::vector<ElfW(Phdr)> loads_;
    ElfW(Phdr) dynamic_{};
    std::map<int64_t, uint64_t> tags_;
    std::vector<uint64_t> neededNames_;
    std::map<unsigned, std::string> versionNames_;
    size_t versionRecords_ = 0;
    size_t textBytes_ = 0;
    ElfFile file_;
};

}  // namespace

bool ElfFile::defines(std::string_view name, std::string_view version) const {
    return std::any_of(symbols.begin(), symbols.end(), [&](const ElfSymbol& symbol) {
        return symbol.defined && symbol.name == name &&
               (version.empty() || symbol.version.empty() || symbol.version == version);
    });
}

ElfFile parseElf(std::string_view bytes, ElfDetail detail) {
    try {
        return Parser(bytes).parse(detail);
    } catch (const Rejection& rejection) {
        return rejected(rejection.problem, rejection.detail);
    }
}

ElfFile inspectElf(const std::string& path, ElfDetail detail) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    struct stat facts {};
    if (!file || fstat(file.get(), &facts) != 0) {
        const int error = errno;
        const bool absent = error == ENOENT || error == ENOTDIR || error == ELOOP;
        return rejected(absent ? ElfProblem::Missing : ElfProblem::Unreadable, errorText(error));
    }
    if (!S_ISREG(facts.st_mode)) {
        return rejected(ElfProblem::NotLibrary, "it is not a regular file");
    }
    const size_t size = facts.st_size;
    if (size == 0) {
        return parseElf({}, detail);
    }
    void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (start == MAP_FAILED) {
        return rejected(ElfProblem::Unreadable, errorText(errno));
    }
    const std::shared_ptr<void> mapping(start, [size](void* address) { munmap(address, size); });
    return parseElf({static_cast<const char*>(start), size}, detail);
}

std::string hostArchitecture() { return machineName(__ehdr_start.e_machine); }

}  // namespace anyfire::system
