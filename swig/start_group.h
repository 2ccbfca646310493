// The twins of a flowgraph that streams connect, directly or through other blocks.
//
// The scheduler starts each block on its own thread, and lets none work until all have started. The first of a group to
// start fits its buffers, and the last has the engine link and compile it. So no sample waits for a compiler.
#pragma once

#include <private.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "buffers.h"
#include "message_sinks.h"
#include "native_block.h"
#include "wiring.h"

namespace gocuda {

class StartGroup {
 public:
  // Returns the group of a twin that is starting.
  static std::shared_ptr<StartGroup> of(NativeBlock &first) {
    // The twins that have yet to start, in groups whose first twin has started.
    static std::map<const NativeBlock *, std::shared_ptr<StartGroup>> awaited;
    static std::mutex mutex;
    std::lock_guard guard(mutex);
    if (!awaited.count(&first)) {
      const auto group = std::make_shared<StartGroup>();
      for (const gr::block_sptr &block : reachable(shared(first), Follow::streams)) {
        if (NativeBlock *twin = as_twin(block)) awaited[group->twins_.emplace_back(twin)] = group;
      }
    }
    return std::move(awaited.extract(&first).mapped());
  }

  // Returns once the twins' buffers, and the stock blocks around them, are ready.
  void prepare() {
    std::call_once(prepared_, [this] {
      std::set<gr::buffer_sptr> buffers;
      for (NativeBlock *twin : twins_) {
        twin->restore_buffers();
        gr::block_detail &ports = *twin->detail();
        for (int port = 0; port < ports.ninputs(); port++) buffers.insert(ports.input(port)->buffer());
        for (int port = 0; port < ports.noutputs(); port++) buffers.insert(ports.output(port));
      }
      for (const gr::buffer_sptr &buffer : buffers) fit_buffer(buffer);
      await_all_publishers(shared(*twins_[0]));
      wiring::record(shared(*twins_[0]));
    });
  }

  // Counts a twin as started. For the last, it returns once all are compiled.
  void arrive() {
    if (++arrived_ < twins_.size()) return;
    std::vector<gocuda_block *> handles;
    for (const NativeBlock *twin : twins_) handles.push_back(twin->handle());
    gocuda_open(handles.data(), handles.size());
  }

 private:
  std::vector<NativeBlock *> twins_;
  std::once_flag prepared_;
  std::atomic<size_t> arrived_{0};
};

}  // namespace gocuda
