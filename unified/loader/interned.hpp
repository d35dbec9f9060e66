#pragma once

#include <atomic>
#include <utility>

namespace anyfire::loader {

/// Keeps one copy of each distinct value until the process ends. It takes no lock and has no
/// destructor, so what it gives out stays good across a fork and during exit.
template <class Value>
class Interned {
  public:
    const Value& keep(Value value) {
        for (const Node* node = newest_; node; node = node->older) {
            if (node->value == value) {
                return node->value;
            }
        }
        auto* added = new Node{std::move(value), newest_};
        while (!newest_.compare_exchange_weak(added->older, added)) {
        }
        return added->value;
    }

  private:
    struct Node {
        Value value;
        const Node* older;
    };

    std::atomic<const Node*> newest_{nullptr};
};

}  // namespace anyfire::loader
