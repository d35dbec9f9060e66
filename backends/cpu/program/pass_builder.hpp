// Turns a program's values into the steps of one pass.
#pragma once

#include <map>

#include "cpu/program/assembly.hpp"
#include "cpu/program/random.hpp"

namespace anyfire::cpu {

/// What the passes of one program have in common. Both lists are by value.
struct SharedValues {
    explicit SharedValues(const afp_program& program)
        : reduced(program.value_count, AFP_NONE), kept(program.value_count, AFP_NONE) {}

    /// The registers of reductions and positions.
    std::vector<int> reduced;
    /// The registers that an earlier pass has filled along the whole row.
    std::vector<int> kept;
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
    /// `level` is that of the pass's innermost loop. It keeps the costly values that are marked in
    /// `wantedLater`, which may be empty.
    PassBuilder(const afp_program& program, Plan& plan, SharedValues& shared, int level,
                std::vector<bool> wantedLater = {});

    /// The register that holds a value, which is computed if it is not yet. AFP_NONE gives
    /// AFP_NONE.
    int value(int id);
    /// The same, with a uniform value copied into every lane.
    int lanesOf(int id) { return spread(value(id)); }

    const Addressing* addressing(const afp_access& access);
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
    int recall(int kept);
    void keepIfWanted(int id, int result);

    int addResult(afp_type type, const std::vector<int>& reads, const Addressing* access = nullptr);
    int emit(int result, InstructionPointer instruction, std::vector<int> reads);
    int map(MapKernel kernel, afp_type type, std::vector<int> reads);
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
    std::vector<bool> wantedLater_;
    std::vector<int> registerOf_;
    std::map<int, int> spreadOf_;
    std::map<std::array<int, 3>, RandomCache> randomCaches_;
    std::vector<Carry> openCarries_;
    std::vector<Step> steps_;
};

}  // namespace anyfire::cpu
