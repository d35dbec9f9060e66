#include "cpu/program/chaining.hpp"

#include <utility>

namespace anyfire::cpu {
namespace {

// Links are calls where the compiler makes no jumps of them, so their number is bounded.
constexpr size_t longestChain = 64;
constexpr size_t mostFlows = 8;

class Chain final : public Instruction {
  public:
    struct Stream {
        const Addressing* to;
        int source;
    };

    void run(Frame& frame) const override {
        for (const int result : results) {
            frame.define(result);
        }
        Inflow in[mostFlows];
        for (size_t index = 0; index < prefetches.size(); ++index) {
            in[index] = {prefetches[index]->nextAddress(frame), prefetches[index]->elementBytes()};
        }
        Outflow out[mostFlows];
        for (size_t index = 0; index < streams.size(); ++index) {
            const auto [to, source] = streams[index];
            to->prefetchEdges(frame);
            out[index] = {to->address(frame), frame.read<std::byte>(source), to->elementBytes()};
        }
        kernels->run(links.data(), frame.values, frame.lanes[shape], {in, prefetches.size()},
                     {out, streams.size()});
    }

    const ChainKernels* kernels = nullptr;
    Shape shape = Current;
    std::vector<Link> links;
    std::vector<int> results;
    std::vector<const Addressing*> prefetches;
    std::vector<Stream> streams;
};

}  // namespace

bool OpenChain::feeds(const Step& step) const {
    return std::any_of(steps_.begin(), steps_.end(), [&](const Step& link) {
        return std::count(step.reads.begin(), step.reads.end(), link.writes[0]) > 0;
    });
}

const ChainKernels* OpenChain::kernelsFor(const Step& step) const {
    if (!step.work || shapeOf(step) == Uniform || plan_.schedule.lanes() < paddedLanes) {
        return nullptr;
    }
    const size_t widest =
        std::max(afp_size_of(step.work->operandType), plan_.registers[step.writes[0]].elementBytes);
    // Narrow lanes are worth widening only where they come from a chain.
    return widest < sizeof(uint32_t) && feeds(step) ? kernels_ : chainKernels(widest);
}

bool OpenChain::couldBegin(const Step& step) const {
    const ChainKernels* kernels = kernelsFor(step);
    return kernels != nullptr && linksFor(*kernels, step, AFP_NONE).has_value();
}

bool OpenChain::accepts(const Step& step) const {
    if (isEmpty() || step.level != level()) {
        return false;
    }
    if (step.streamsTo != nullptr) {
        return feeds(step) && shapeOf(steps_[0]) == Current && streams_.size() < mostFlows;
    }
    return steps_.size() < longestChain && kernelsFor(step) == kernels_ &&
           shapeOf(step) == shapeOf(steps_[0]) && linksFor(*kernels_, step, AFP_NONE).has_value();
}

void OpenChain::add(Step step) {
    if (isEmpty()) {
        kernels_ = kernelsFor(step);
    }
    (step.streamsTo != nullptr ? streams_ : steps_).push_back(std::move(step));
}

Link::Place OpenChain::placeOf(int index) const {
    return {static_cast<uint32_t>(index), uses_[index].brief ? 0 : ~0U};
}

std::optional<std::vector<Link>> OpenChain::linksFor(const ChainKernels& kernels, const Step& step,
                                                     int previous) const {
    Link link = {};
    Sources sources{};
    int firstTile = AFP_NONE;
    for (size_t operand = step.reads.size(); operand-- > 0;) {
        if (const int read = step.reads[operand]; read != previous) {
            const bool uniform = plan_.registers[read].shape == Uniform;
            sources[operand] = uniform ? Source::Uniform : Source::Tile;
            firstTile = uniform ? firstTile : read;
            link.places[operand] = placeOf(read);
        }
    }

    const Step::Work& work = *step.work;
    if (work.kind == AFP_CAST && sources[0] == Source::Previous) {
        const auto codes = kernels.cast(work.operandType, work.type);
        if (!codes) {
            return std::nullopt;
        }
        std::vector<Link> links;
        for (const LinkCode code : *codes) {
            links.push_back({code});
        }
        return links;
    }
    if (work.kind == AFP_APPLY) {
        link.code = kernels.operation(work.op, work.operandType, sources);
    } else if (work.kind == AFP_SELECT && &kernels == chainKernels(afp_size_of(work.type))) {
        link.code = kernels.select(sources);
    }
    if (link.code != nullptr) {
        return std::vector{link};
    }

    // There may be a link that takes an operand from a load.
    if (std::count(step.reads.begin(), step.reads.end(), previous) > 0) {
        return std::nullopt;
    }
    auto links = linksFor(kernels, step, firstTile);
    if (links) {
        const LinkCode load = kernels.load(plan_.registers[firstTile].elementBytes);
        links->insert(links->begin(), {load, {placeOf(firstTile)}});
    }
    return links;
}

int OpenChain::readsByLinks(int index, size_t first, size_t end) const {
    int reads = 0;
    for (size_t link = first; link < std::min(end, steps_.size()); ++link) {
        const std::vector<int>& operands = steps_[link].reads;
        reads += static_cast<int>(std::count(operands.begin(), operands.end(), index));
    }
    return reads;
}

/// Also lists what the fused step reads and writes.
std::vector<Link> OpenChain::link(Step& fused) {
    std::vector<Link> links;
    int previous = AFP_NONE;
    for (size_t index = 0; index < steps_.size(); ++index) {
        const Step& step = steps_[index];
        const std::vector<Link> own = *linksFor(*kernels_, step, previous);
        links.insert(links.end(), own.begin(), own.end());
        fused.reads.insert(fused.reads.end(), step.reads.begin(), step.reads.end());

        const int result = step.writes[0];
        const Register& place = plan_.registers[result];
        RegisterUse& use = uses_[result];
        const bool last = index + 1 == steps_.size();
        const bool escapes = last || place.bytesPerRowStep != 0 ||
                             use.readers > readsByLinks(result, index + 1, steps_.size());
        if (escapes || use.readers > readsByLinks(result, index + 1, index + 2)) {
            use.brief = !escapes;
            fused.writes.push_back(result);
            links.push_back({kernels_->store(place.elementBytes, last), {placeOf(result)}});
        }
        previous = result;
    }
    return links;
}

Step OpenChain::close() {
    auto chain = std::make_unique<Chain>();
    chain->kernels = kernels_;
    chain->shape = shapeOf(steps_[0]);
    Step fused = {nullptr, level()};
    chain->links = link(fused);
    chain->results = fused.writes;
    for (const int read : fused.reads) {
        const bool sameLevel = plan_.registers[read].level == level();
        if (uses_[read].wantsPrefetch != nullptr && sameLevel &&
            chain->prefetches.size() < mostFlows) {
            chain->prefetches.push_back(std::exchange(uses_[read].wantsPrefetch, nullptr));
        }
    }
    for (const Step& stream : streams_) {
        chain->streams.push_back({stream.streamsTo, stream.reads[0]});
    }

    if (steps_.size() == 1 && chain->prefetches.empty() && streams_.empty()) {
        fused = std::move(steps_[0]);
    } else {
        fused.instruction = std::move(chain);
    }
    steps_.clear();
    streams_.clear();
    return fused;
}

}  // namespace anyfire::cpu
