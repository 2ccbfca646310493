// The twins of a flowgraph that streams connect, directly or through other blocks.
//
// The scheduler starts each block on its own thread, and lets none work until all have started. The first of a group to
// start fits its buffers, and the last has the engine link and compile it. So no sample waits for a compiler.
//
// A thread's first call into Go is costly, so the last thread to reach each point of a run makes the calls for all.
#pragma once

#include <private.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "buffers.h"
#include "message_sinks.h"
#include "native_block.h"
#include "paced_buffer.h"
#include "room.h"
#include "throttles.h"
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
        if (const auto twin = std::dynamic_pointer_cast<NativeBlock>(block)) awaited[group->twins_.emplace_back(twin).get()] = group;
      }
    }
    return std::move(awaited.extract(&first).mapped());
  }

  // Returns once the twins' buffers, and the stock blocks around them, are ready.
  void prepare() {
    std::call_once(prepared_, [this] {
      const Blocks blocks = reachable(twins_[0], Follow::streams);
      std::for_each(blocks.begin(), blocks.end(), remove_room);
      std::set<gr::buffer_sptr> buffers;
      for (const auto &twin : twins_) {
        twin->restore_buffers();
        gr::block_detail &ports = *twin->detail();
        for (int port = 0; port < ports.ninputs(); port++) buffers.insert(ports.input(port)->buffer());
        for (int port = 0; port < ports.noutputs(); port++) buffers.insert(ports.output(port));
      }
      // A round of hundreds of twins takes so long that a fast source would fill a usual buffer meanwhile.
      const long feeds = std::count_if(buffers.begin(), buffers.end(), [](const gr::buffer_sptr &buffer) { return !as_twin(buffer->link()); });
      const long times = std::clamp<long>(twins_.size() / 64 / std::max(feeds, 1L), 1, 4);
      for (const gr::buffer_sptr &buffer : buffers) fit_buffer(buffer, times);
      const RoomPlan plan(blocks);
      for (const auto &[buffer, rooms] : plan.rooms()) roomy_.push_back(add_room(buffer, rooms));
      throttles_ = throttles_behind_twins(blocks);
      await_all_publishers(twins_[0]);
      wiring::record(twins_[0]);
    });
  }

  // Counts a twin as started, or as one that takes no part. For the last, it returns once all are compiled.
  void start(NativeBlock &twin, bool takes_part) {
    std::unique_lock guard(mutex_);
    if (takes_part) members_.push_back(&twin);
    if (++started_ < twins_.size()) return;
    guard.unlock();
    for (NativeBlock *member : members_) {
      if (member->begin_run()) handles_.push_back(member->handle());
    }
    gocuda_open(handles_.data(), handles_.size());
    for (NativeBlock *member : members_) member->end_handshake();
  }

  // Counts a member whose thread the scheduler has let go of.
  void serve() {
    if (++serving_ != members_.size()) return;
    restart_clocks(throttles_);
    gocuda_begin(handles_.data(), handles_.size());
  }

  // Counts a member whose thread is ending.
  void stop() {
    if (++stopped_ < members_.size()) return;
    for (const gr::buffer_sptr &buffer : roomy_) {
      if (auto *paced = dynamic_cast<PacedBuffer *>(buffer.get())) paced->stop();
    }
    for (NativeBlock *member : members_) member->end_run();
  }

 private:
  std::vector<std::shared_ptr<NativeBlock>> twins_;
  std::once_flag prepared_;
  std::vector<gr::buffer_sptr> roomy_;
  Blocks throttles_;
  // These do not change once all the twins have started.
  std::mutex mutex_;
  size_t started_ = 0;
  std::vector<NativeBlock *> members_;
  std::vector<gocuda_block *> handles_;

  std::atomic<size_t> serving_{0}, stopped_{0};
};

}  // namespace gocuda
