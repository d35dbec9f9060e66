// A combiner as kernel text: its state, its identity, and how two states merge.
#pragma once

#include "gpu/emit/source.hpp"

namespace anyfire::gpu {

/// What travels with the value.
enum class Tag {
    None,
    Position,  ///< where a minimum or maximum was found
    Restart    ///< whether a segment began
};

class Fold {
  public:
    Fold(Source& source, afp_type type, afp_combiner combiner, Tag tag = Tag::None);

    const std::string& stateType() const { return state_; }
    size_t stateBytes() const { return afp_size_of(type_) * (tag_ == Tag::None ? 1 : 2); }

    std::string identity() const;
    const std::string& identityValue() const { return identityValue_; }
    std::string state(const std::string& value, const std::string& tag = {}) const;
    std::string merge(const std::string& earlier, const std::string& later) const;
    std::string valueOf(const std::string& state) const;
    std::string positionOf(const std::string& state) const;

    /// A statement that merges `value` into what `pointer` points to, in GLOBAL or IN_LOCAL memory.
    std::string mergeAtomically(Source& source, std::string_view space, const std::string& pointer,
                                const std::string& value) const;

  private:
    std::string mergeBySwapping(Source& source, std::string_view space, const std::string& pointer,
                                const std::string& value) const;

    afp_type type_;
    afp_combiner combiner_;
    Tag tag_;
    std::string state_;
    std::string identityValue_;
};

}  // namespace anyfire::gpu
