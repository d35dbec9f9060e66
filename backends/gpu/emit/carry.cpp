// Carried state. A thread walks its row in order, and loads the next tile while it works on this
// one.
#include <algorithm>

#include "gpu/emit/emit.hpp"
#include "gpu/emit/tiles.hpp"

namespace anyfire::gpu {
namespace {

struct State {
    int32_t id;
    std::string name;
};

class CarryEmitter {
  public:
    explicit CarryEmitter(Body& body)
        : body_(body),
          source_(body.source()),
          form_(body.form()),
          tiles_(body),
          row_(tiles_.rows().front()) {}

    void emit() {
        const std::vector<int32_t> sources = start();
        body_.hoist(sources, tiles_.rows());
        const std::vector<int32_t> loads = loadsAhead(sources);

        Names ahead;
        forEachLoad(loads, tiles_.chunks(row_, "0", 1, 1),
                    [&](int32_t id, const Chunk& chunk, int lane, size_t) {
                        ahead.push_back(source_.variable(typeName(form_.values[id].type),
                                                         body_.value(id, chunk, lane)));
                    });

        tiles_.openLoop();
        const std::vector<Chunk> chunks = tiles_.chunks(row_, "at", 1, 1);
        forEachLoad(loads, chunks, [&](int32_t id, const Chunk& chunk, int lane, size_t item) {
            body_.bind(id, chunk, lane,
                       source_.variable(typeName(form_.values[id].type), ahead[item]));
        });
        const std::vector<Chunk> next =
            tiles_.chunks(row_, text("at + {}", form_.tiling.unroll), 1, 0);
        forEachLoad(loads, next, [&](int32_t id, const Chunk& chunk, int lane, size_t item) {
            source_.line("{} = {};", ahead[item], body_.value(id, chunk, lane));
        });
        // Steps past the end are harmless, unless their state says where to read.
        const bool stateSteersLoads = std::any_of(sources.begin(), sources.end(), [&](int32_t id) {
            return form_.values[id].kind == AFP_LOAD && body_.variesAlong(id, form_.tiling.inner) &&
                   std::find(loads.begin(), loads.end(), id) == loads.end();
        });
        if (stateSteersLoads) {
            for (const Chunk& chunk : chunks) {
                source_.open("{}", onlyIf(chunk.innerValid));
                advance({chunk});
                source_.close();
            }
        } else {
            advance(chunks);
        }
        source_.close();
    }

  private:
    /// Sets the states going and writes what is the same along the row. Gives the loop's values.
    std::vector<int32_t> start() {
        std::vector<int32_t> roots;
        for (int32_t id = 0; id < static_cast<int32_t>(form_.values.size()); ++id) {
            const afp_value& value = form_.values[id];
            if (value.kind == AFP_CARRY) {
                states_.push_back({id, source_.variable(typeName(value.type),
                                                        body_.value(value.operands[0], row_, 0))});
                body_.bind(id, row_, 0,
                           source_.variable(typeName(value.type), states_.back().name));
                roots.push_back(value.operands[1]);
            }
        }
        for (const afp_sink& sink : form_.sinks) {
            if (body_.movesAlong(sink.access, form_.tiling.inner)) {
                stores_.push_back(sink);
                roots.push_back(sink.value);
            } else {
                body_.store(sink.access, row_, body_.values(sink.value, row_));
            }
        }
        return body_.sourcesOf(roots);
    }

    /// The loads whose place is known without the state.
    std::vector<int32_t> loadsAhead(const std::vector<int32_t>& sources) const {
        std::vector<char> needsState(form_.values.size());
        for (const State& state : states_) {
            needsState[state.id] = 1;
        }
        std::vector<int32_t> loads;
        for (const int32_t id : sources) {
            for (const int32_t operand : form_.values[id].operands) {
                if (operand != AFP_NONE && needsState[operand] != 0) {
                    needsState[id] = 1;
                }
            }
            if (form_.values[id].kind == AFP_LOAD && needsState[id] == 0 &&
                body_.variesAlong(id, form_.tiling.inner)) {
                loads.push_back(id);
            }
        }
        return loads;
    }

    template <class Visit>
    static void forEachLoad(const std::vector<int32_t>& loads, const std::vector<Chunk>& chunks,
                            Visit visit) {
        size_t item = 0;
        for (const Chunk& chunk : chunks) {
            for (const int32_t id : loads) {
                for (int lane = 0; lane < chunk.lanes; ++lane) {
                    visit(id, chunk, lane, item++);
                }
            }
        }
    }

    // The stores come last, so that nothing but arithmetic lies between one state and the next.
    void advance(const std::vector<Chunk>& chunks) {
        for (const Chunk& chunk : chunks) {
            for (int lane = 0; lane < chunk.lanes; ++lane) {
                step(chunk, lane);
            }
        }
        for (const Chunk& chunk : chunks) {
            for (const afp_sink& sink : stores_) {
                body_.store(sink.access, chunk, body_.values(sink.value, chunk));
            }
        }
    }

    void step(const Chunk& chunk, int lane) {
        for (const State& state : states_) {
            const char* type = typeName(form_.values[state.id].type);
            body_.bind(state.id, chunk, lane, source_.variable(type, state.name));
        }
        for (const State& state : states_) {
            const int32_t next = form_.values[state.id].operands[1];
            source_.line("{} = {};", state.name, body_.value(next, chunk, lane));
        }
    }

    Body& body_;
    Source& source_;
    const Form& form_;
    Tiles tiles_;
    const Chunk& row_;
    std::vector<State> states_;
    std::vector<afp_sink> stores_;
};

}  // namespace

void emitCarry(Body& body) { CarryEmitter(body).emit(); }

}  // namespace anyfire::gpu
