// Small conveniences over the C interface, for the C++ on this side of it.
#pragma once

#include <gocuda.h>
#include <unistd.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace gocuda {

// A fork copies none of Go's threads, so any call of the engine could hang in the child.
inline const pid_t engine_process = getpid();

inline void refuse_forked_child() {
  if (getpid() != engine_process)
    throw std::runtime_error("gocuda cannot run in a child that was forked after the first twin was made; "
                             "use multiprocessing's 'spawn' start method");
}

// Frees a handle of the engine's, except in a forked child.
template <class T, void (*free)(T *)>
struct Free {
  void operator()(T *handle) const {
    if (getpid() == engine_process) free(handle);
  }
};
template <class T, void (*free)(T *)>
using Freed = std::unique_ptr<T, Free<T, free>>;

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

using Values = Freed<gocuda_values, gocuda_values_free>;

}  // namespace gocuda
