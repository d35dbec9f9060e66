#include "api/interop/writable.hpp"

namespace anyfire::api {

ops::Storage writableStorage(af_array handle) {
    ops::Storage storage;
    writeInto(handle, Copies::keepOldValues,
              [&](const ops::Array& array) { storage = array.storage(); });
    return storage;
}

}  // namespace anyfire::api
