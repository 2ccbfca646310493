// The twins of a flowgraph that streams connect, directly or through other blocks.
//
// The scheduler starts each block on its own thread, and lets none work until all have started. The first of a group to
// start fits its buffers, and the last has the engine link and compile it. So no sample waits for a compiler.
#pragma once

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

  // Returns once the twins' buffers, and the stock blocks around them, are ready.
  void prepare();
  // Counts a twin as started. For the last, it returns once all are compiled.
  void arrive();

 private:
  std::vector<NativeBlock *> twins_;
  std::once_flag prepared_;
  std::atomic<size_t> arrived_{0};
};

}  // namespace gocuda
