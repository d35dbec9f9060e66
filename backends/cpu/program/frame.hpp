// What one thread holds while it runs a program, and the instructions that work on it.
#pragma once

#include <cstddef>
#include <memory>

#include "cpu/program/schedule.hpp"
#include "cpu/simd/map.hpp"

namespace anyfire::cpu {

class Addressing;

/// A value's place in the frame.
struct Register {
    size_t elementBytes;
    Shape shape;
    int level;
    size_t slot = 0;
    /// Not zero for a value that is kept along the whole row, for later passes.
    size_t bytesPerRowStep = 0;
    /// A dense store of this value, straight into which it may be computed.
    const Addressing* target = nullptr;
};

struct Frame {
    const afp_arguments* arguments;
    const Register* registers;
    /// Where each register's lanes are just now: in its slot, or in one of the program's buffers.
    const void** values;
    std::byte* memory;

    int64_t coordinate[AFP_MAX_AXES] = {};  ///< of the tile's first lane
    size_t lanes[3] = {};                   ///< by Shape
    int64_t rowStep = 0;

    /// For a combining scatter: this thread's own copy of the target, or else whether other
    /// threads write the buffer too.
    std::byte* privateBins = nullptr;
    bool sharesTarget = false;

    /// Gives the register a place, to which its lanes must then be written. In addressing.hpp.
    void* define(int index);

    template <class T>
    const T* read(int index) const {
        return index == AFP_NONE ? nullptr : static_cast<const T*>(values[index]);
    }

    template <class T>
    T* at(size_t offset) const {
        return reinterpret_cast<T*>(memory + offset);
    }
};

/// Hands out offsets into a frame's memory.
class FrameLayout {
  public:
    static constexpr size_t alignment = 64;
    /// Tags say what a cache in the frame holds.
    static constexpr size_t tagBytes = 32;

    size_t reserve(size_t bytes) {
        const size_t offset = bytes_;
        bytes_ += (bytes + alignment - 1) / alignment * alignment;
        return offset;
    }

    /// Room for a small record that is all zeros when a thread begins.
    size_t reserveTag() { return tags_.emplace_back(reserve(tagBytes)); }

    size_t bytes() const { return bytes_; }
    const std::vector<size_t>& tags() const { return tags_; }

  private:
    size_t bytes_ = 0;
    std::vector<size_t> tags_;
};

/// The bytes that a tile needs, padding included.
inline size_t tileBytes(size_t lanes, size_t elementBytes) {
    return (lanes + paddedLanes - 1) / paddedLanes * paddedLanes * elementBytes;
}

/// One step of a program, over one tile. It keeps its state in the frame, so threads can share it.
class Instruction {
  public:
    virtual ~Instruction() = default;
    virtual void run(Frame& frame) const = 0;
};

using InstructionPointer = std::unique_ptr<const Instruction>;

template <class Body>
InstructionPointer makeInstruction(Body body) {
    class Closure final : public Instruction {
      public:
        explicit Closure(Body&& body) : body_(std::move(body)) {}
        void run(Frame& frame) const override { body_(frame); }

      private:
        Body body_;
    };
    return std::make_unique<Closure>(std::move(body));
}

}  // namespace anyfire::cpu
