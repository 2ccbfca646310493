// The twins of a flowgraph that share buffers, directly or through each other.
//
// The scheduler starts each block on its own thread, and lets none work until all have started. The first of a group to
// start fits its buffers, and the last has the engine link and compile it. So no sample waits for a compiler.
#pragma once

#include <gnuradio/runtime_types.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

namespace gocuda {

class NativeBlock;

class StartGroup {
 public:
  // Returns the group of a twin that is starting.
  static std::shared_ptr<StartGroup> of(NativeBlock &twin);

  // Returns once the group's buffers are fitted.
  void fit_buffers();
  // Counts a twin as started, and reports whether it was the last.
  bool arrive() { return ++arrived_ == twins_.size(); }

 private:
  std::vector<NativeBlock *> twins_;
  std::vector<gr::buffer_sptr> buffers_;
  std::once_flag fitted_;
  std::atomic<size_t> arrived_{0};
};

}  // namespace gocuda
