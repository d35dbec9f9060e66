// anyfire/exchange.h for C++. Errors are thrown as af::exception.
#ifndef ANYFIRE_EXCHANGE_HPP
#define ANYFIRE_EXCHANGE_HPP

#include <af/array.h>
#include <anyfire/exchange.h>

#include <anyfire/check.hpp>
#include <string>

namespace anyfire {

inline af::array copyTo(const af::array& array, const std::string& choice) {
    af_array handle = nullptr;
    detail::check(anyfire_copy_to(&handle, array.get(), choice.c_str()));
    return af::array(handle);
}

inline DLManagedTensor* toDlpack(const af::array& array, void* stream = nullptr) {
    DLManagedTensor* tensor = nullptr;
    detail::check(anyfire_to_dlpack(&tensor, array.get(), stream));
    return tensor;
}

inline af::array fromDlpack(DLManagedTensor* tensor) {
    af_array handle = nullptr;
    detail::check(anyfire_from_dlpack(&handle, tensor));
    return af::array(handle);
}

}  // namespace anyfire

#endif
