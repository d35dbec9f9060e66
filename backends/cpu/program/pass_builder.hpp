// Turns a program's values into the steps of one pass.
#pragma once

#include <map>

#include "cpu/program/assembly.hpp"
#include "cpu/program/random.hpp"
#include "cpu/program/transfers.hpp"

namespace anyfire::cpu {

/// What the passes of one program have in common.
struct SharedValues {
    explicit SharedValues(const afp_program& program)
        : reduced(program.value_count, AFP_NONE),
          kept(program.value_count, AFP_NONE),
          wantsPrefetch(accessesWorthPrefetching(program)) {}

    /// By value: the registers of reductions and positions.
    std::vector<int> reduced;
    /// By value: the registers that an earlier pass has filled along the whole row.
    std::vector<int> kept;
    /// By access: whether it is for some pass to fetch ahead, and none does yet.
    std::vector<bool> wantsPrefetch;
};

struct PassOptions {
    const Schedule& schedule;
    /// That of the pass's innermost loop.
    int level;
    /// The loop whose next step's memory it fetches ahead; 0 for none.
    int prefetchLevel = 0;
    /// By value, or empty: what later passes need. It keeps those that are costly.
    std::vector<bool> wantedLater = {};
};

/// Where the lanes of an indexed access are: at the base's first element plus their index.
struct IndexedAccess {
    const Addressing* base;
    int index;
    bool indexIsWide;
};

int addRegister(Plan& plan, afp_type type, Shape shape, int level);

class PassBuilder {
  public:
    PassBuilder(const afp_program& program, Plan& plan, SharedValues& shared, PassOptions options);

    /// The register that holds a value, which is computed if it is not yet. AFP_NONE gives
    /// AFP_NONE.
    int value(int id);
    /// The same, with a uniform value copied into every lane.
    int lanesOf(int id) { return spread(value(id)); }

    Addressing* addressing(const afp_access& access);
    /// `id` is the index value. The result's index has lanes of its own.
    IndexedAccess indexed(const afp_access& access, int id);

    /// A register that changes at every step of the pass.
    int addTileRegister(afp_type type);
    /// Adds an instruction that runs at every step of the pass.
    void addToEveryStep(InstructionPointer instruction, std::vector<int> reads,
                        std::vector<int> writes = {});
    void store(const afp_access& access, int source);

    Pass finish();

  private:
    int compute(int id);
    int reduced(int id);
    int recall(int kept);
    void keepIfWanted(int id, int result);

    int addResult(afp_type type, const std::vector<int>& reads, const Addressing* access = nullptr);
    int emit(int result, InstructionPointer instruction, std::vector<int> reads);
    int map(MapKernel kernel, const Step::Work& work, std::vector<int> reads);
    int apply(afp_op op, afp_type operandType, afp_type type, std::vector<int> reads);
    int cast(int source, afp_type from, afp_type to);
    int spread(int source);
    int coordinate(const Addressing* numbers, afp_type type);
    int load(const afp_value& load);
    int random(const afp_value& random);
    int carry(const afp_value& carry);

    struct Carry {
        int next;  ///< a value
        size_t tiles;
        size_t tileBytes;
    };

    const afp_program& program_;
    Plan& plan_;
    const Schedule& schedule_;
    SharedValues& shared_;
    int level_;
    int prefetchLevel_;
    std::vector<bool> wantedLater_;
    std::vector<int> registerOf_;
    std::map<int, int> spreadOf_;
    std::map<std::array<int, 3>, RandomCache> randomCaches_;
    std::vector<Carry> openCarries_;
    std::vector<Step> steps_;
};

}  // namespace anyfire::cpu
