// Small conveniences over the C interface, for the C++ on this side of it.
#pragma once

#include <gocuda.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace gocuda {

// Memory that the engine returned.
template <class T>
using Owned = std::unique_ptr<T, decltype(&gocuda_free)>;

// Turns an error into an exception: invalid_argument if the caller is at fault, and otherwise runtime_error.
inline void check(gocuda_error *returned) {
  if (const Owned<gocuda_error> error{returned, gocuda_free}) {
    if (error->kind == GOCUDA_BAD_ARGUMENT) throw std::invalid_argument(error->message);
    throw std::runtime_error(error->message);
  }
}

inline std::string take(char *text) { return Owned<char>(text, gocuda_free).get(); }

using Values = std::unique_ptr<gocuda_values, decltype(&gocuda_values_free)>;

inline Values make_values() { return {gocuda_values_new(), gocuda_values_free}; }

}  // namespace gocuda
