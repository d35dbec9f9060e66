// Fuses consecutive steps into a chain.
#pragma once

#include "cpu/program/assembly.hpp"
#include "cpu/simd/chain.hpp"

namespace anyfire::cpu {

/// What the chains of one pass know about its registers, by number.
struct RegisterUse {
    int readers = 0;
    /// Whether it never leaves its chain.
    bool brief = false;
    /// A load that no chain has yet undertaken to fetch ahead.
    const Addressing* wantsPrefetch = nullptr;
};

class OpenChain {
  public:
    OpenChain(const Plan& plan, std::vector<RegisterUse>& uses) : plan_(plan), uses_(uses) {}

    bool isEmpty() const { return steps_.empty(); }
    int level() const { return steps_[0].level; }
    bool feeds(const Step& step) const;

    /// Whether a chain could begin with this step.
    bool couldBegin(const Step& step) const;
    bool accepts(const Step& step) const;
    void add(Step step);

    /// One step that does the work of all, which leaves the chain empty.
    Step close();

  private:
    const ChainKernels* kernelsFor(const Step& step) const;
    Shape shapeOf(const Step& step) const { return plan_.registers[step.writes[0]].shape; }
    Link::Place placeOf(int index) const;
    /// `previous` is the register whose lanes the link before hands on, if any.
    std::optional<std::vector<Link>> linksFor(const ChainKernels& kernels, const Step& step,
                                              int previous) const;
    int readsByLinks(int index, size_t first, size_t end) const;
    std::vector<Link> link(Step& fused);

    const Plan& plan_;
    std::vector<RegisterUse>& uses_;
    const ChainKernels* kernels_ = nullptr;
    std::vector<Step> steps_;
    std::vector<Step> streams_;
};

}  // namespace anyfire::cpu
