#include <af/algorithm.h>
#include <af/index.h>

#include "cpp/call.hpp"

using namespace anyfire::cpp;

namespace af {
namespace {

af_index_t fromSeq(const af_seq& range, bool isBatch = false) {
    return {.idx = {.seq = range}, .isSeq = true, .isBatch = isBatch};
}

af_index_t owning(af_array positions) {
    return {.idx = {.arr = positions}, .isSeq = false, .isBatch = false};
}

// The C functions take only positions.
index withoutMask(const index& i) {
    const af_index_t& raw = i.get();
    if (!raw.isSeq && ask(af_is_bool, raw.idx.arr)) {
        return make(af_where, raw.idx.arr);
    }
    return i;
}

}  // namespace

index::index() : index(af_span) {}

index::index(int position) : index(af_seq{double(position), double(position), 1}) {}

index::index(const seq& range) : index_(fromSeq(range.s, range.m_gfor)) {}

index::index(const af_seq& range) : index_(fromSeq(range)) {}

index::index(const array& positions) : index_(owning(ask(af_retain_array, positions))) {}

index::index(const index& other)
    : index_(other.index_.isSeq ? other.index_
                                : owning(ask(af_retain_array, other.index_.idx.arr))) {}

index::index(index&& other) : index_(std::exchange(other.index_, fromSeq(af_span))) {}

index& index::operator=(const index& other) { return *this = index(other); }

index& index::operator=(index&& other) {
    index taken(std::move(other));
    std::swap(index_, taken.index_);
    return *this;
}

index::~index() {
    if (!index_.isSeq) {
        af_release_array(index_.idx.arr);
    }
}

bool index::isspan() const { return index_.isSeq && isSpan(index_.idx.seq); }

const af_index_t& index::get() const { return index_; }

array lookup(const array& in, const array& idx, int dim) {
    return make(af_lookup, in, idx, resolveDim(dim, in));
}

void copy(array& dst, const array& src, const index& idx0, const index& idx1, const index& idx2,
          const index& idx3) {
    const index held[] = {withoutMask(idx0), withoutMask(idx1), withoutMask(idx2),
                          withoutMask(idx3)};
    const af_index_t indices[] = {held[0].get(), held[1].get(), held[2].get(), held[3].get()};
    af_array target = dst.get();
    call(af_assign_gen, &target, dst, AF_MAX_DIMS, indices, src);
    dst.set(target);
}

}  // namespace af
