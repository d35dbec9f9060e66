// An assignment copies its whole target if anything else still needs the old values. In a loop such
// as `m.col(i) = m.col(i - 1) * 2` those are only small views and expressions, the statement's own
// temporaries among them. Storing these apart instead keeps each step as cheap as its column.
#pragma once

#include <af/defines.h>

namespace anyfire::api {

/// Remembers one of this thread's latest handles to a part of another's array.
void notePart(af_array part);

/// The same for a lazy array that is small beside the buffers that it reads.
void noteExpression(af_array lazy);

/// Makes the small readers that it can find let go of the buffer of `target`. No value changes.
void releaseSmallReaders(af_array target, af_array values);

}  // namespace anyfire::api
