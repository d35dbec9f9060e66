#include "plan/plan.hpp"

#include <utility>

#include "plan/evaluate.hpp"
#include "plan/grouping.hpp"
#include "runtime/selection.hpp"
#include "system/environment.hpp"

namespace anyfire::plan {

Plan::Plan(const Snapshot& snapshot) {
    Items items = itemsOf(snapshot);
    for (const Fused& fused : fuse(items, snapshot)) {
        steps_.push_back(prepare(snapshot.device(), fused, items));
    }
    std::vector<bool> isUsedLater(snapshot.entries().size());
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
        for (BufferUse& use : step->buffers) {
            if (!use.isLeaf) {
                use.isLastUse = !isUsedLater[use.entry];
                isUsedLater[use.entry] = true;
            }
        }
    }
}

Plan::Step Plan::prepare(runtime::Device& device, const Fused& fused, const Items& items) {
    const Program& program = *fused.lowered.program;
    const afp_program view = program.view();
    Step step;
    step.scalars = program.scalars();
    for (const int id : program.bufferItems()) {
        const Item& item = items[id];
        step.buffers.push_back({item.entry, item.kind == graph::Kind::stored});
    }
    for (const afp_sink& sink : std::span(view.sinks, view.sink_count)) {
        for (const int access : {sink.access, sink.count_access}) {
            if (access != none) {
                const int buffer = view.accesses[access].buffer;
                step.buffers[buffer].isWritten = true;
                step.buffers[buffer].isPublished = items[program.bufferItems()[buffer]].isPublished;
            }
        }
    }

    step.device = accepts(device, view) ? &device : &runtime::hostDevice();
    const afp_plugin& plugin = step.device->plugin();
    afp_prepared* prepared = nullptr;
    step.device->check(plugin.prepare(step.device->handle(), &view, &prepared));
    step.prepared = {prepared, plugin.discard};
    return step;
}

void Plan::run(Snapshot& snapshot) const {
    for (const Step& step : steps_) {
        launch(step, snapshot);
        for (const BufferUse& use : step.buffers) {
            Snapshot::Entry& entry = snapshot.entries()[use.entry];
            runtime::BufferPtr done = use.isLastUse ? std::move(entry.result) : nullptr;
            if (use.isPublished) {
                entry.node->publish({use.isLastUse ? std::move(done) : entry.result, 0,
                                     entry.node->dims.denseStrides()});
            }
        }
    }
}

void Plan::launch(const Step& step, Snapshot& snapshot) {
    const std::span<Snapshot::Entry> entries = snapshot.entries();
    std::array<afp_pointer, AFP_MAX_BUFFERS> pointers;
    for (size_t i = 0; i < step.buffers.size(); ++i) {
        const BufferUse& use = step.buffers[i];
        Snapshot::Entry& entry = entries[use.entry];
        if (use.isLeaf) {
            pointers[i] = entry.node->storage().pointer();
            continue;
        }
        if (use.isWritten) {
            entry.result = allocate(snapshot.device(), entry.node->dims, entry.node->type);
        }
        pointers[i] = {entry.result->memory(), 0};
    }
    std::array<uint64_t, AFP_MAX_SCALARS> scalars;
    for (size_t i = 0; i < step.scalars.size(); ++i) {
        const ScalarSource& source = step.scalars[i];
        scalars[i] = source.entry == none ? source.literal : entries[source.entry].node->bits;
    }

    if (step.device != &snapshot.device()) {
        launchOnHost(step, snapshot, pointers, scalars.data());
        return;
    }
    const afp_arguments arguments{pointers.data(), scalars.data()};
    step.device->check(step.device->plugin().launch(step.prepared.get(), &arguments));

    // For finding the call that caused a device's fault.
    static const bool waitsForEach = system::isSwitchedOn("AF_SYNCHRONOUS_CALLS");
    if (waitsForEach) {
        step.device->synchronize();
    }
}

void Plan::launchOnHost(const Step& step, Snapshot& snapshot, std::span<afp_pointer> pointers,
                        const uint64_t* scalars) {
    runtime::Device& device = snapshot.device();
    runtime::Device& host = *step.device;
    std::vector<afp_memory> originals;
    std::vector<std::pair<runtime::BufferPtr, size_t>> copies;
    for (size_t i = 0; i < step.buffers.size(); ++i) {
        const Snapshot::Entry& entry = snapshot.entries()[step.buffers[i].entry];
        const runtime::Buffer& original =
            step.buffers[i].isLeaf ? *entry.node->storage().buffer : *entry.result;
        auto copy = std::make_shared<runtime::Buffer>(host, original.bytes());
        device.check(device.plugin().copy_to_host(device.handle(), copy->memory(),
                                                  original.memory(), 0, original.bytes()));
        originals.push_back(std::exchange(pointers[i].memory, copy->memory()));
        copies.emplace_back(std::move(copy), original.bytes());
    }
    const afp_arguments arguments{pointers.data(), scalars};
    host.check(host.plugin().launch(step.prepared.get(), &arguments));
    for (size_t i = 0; i < step.buffers.size(); ++i) {
        if (step.buffers[i].isWritten) {
            device.check(device.plugin().copy_to_device(device.handle(), originals[i], 0,
                                                        pointers[i].memory, copies[i].second));
        }
    }
}

}  // namespace anyfire::plan
