// Keeps a block that several others send messages to running until the last of them has ended.
//
// GNU Radio ends such a block with the first, and so drops what the others have yet to send. Behind stock blocks that
// race is seldom lost, because the branches go in step and a recording takes long. Behind twins a recording can be over
// while one branch's frames are still on their way through its message handlers.
#pragma once

#include <algorithm>
#include <map>

#include "topology.h"

namespace gocuda {

// Handles a block's system port, on which each message connection says "done" once.
struct AwaitPublishers {
  gr::block *sink;
  // A later start() gives the sink new ports, and perhaps other publishers.
  std::weak_ptr<gr::block_detail> ports;
  std::vector<std::weak_ptr<gr::block>> publishers;
  int ended = 0;

  void operator()(const pmt::pmt_t &message) {
    if (ports.lock() == sink->detail() && pmt::eq(pmt::car(message), pmt::intern("done")) && ++ended < awaited()) return;
    ended = 0;
    sink->system_handler(message);
  }

  // Counts the connections as they are now. A publisher that the sink leads to may end only after it, and is left out.
  int awaited() const {
    const gr::block_sptr self = shared(*sink);
    const Blocks dependent = reachable(self, Follow::messages_too);
    int count = 0;
    for (const std::weak_ptr<gr::block> &known : publishers) {
      const gr::block_sptr publisher = known.lock();
      if (!publisher || std::count(dependent.begin(), dependent.end(), publisher)) continue;
      const Blocks subscribers = subscribers_of(*publisher);
      count += std::count(subscribers.begin(), subscribers.end(), self);
    }
    return count;
  }
};

// Does so for the blocks in a twin's flowgraph. None of them may be working yet.
inline void await_all_publishers(const gr::block_sptr &twin) {
  std::map<gr::block_sptr, std::set<gr::block_sptr>> publishers;
  for (const gr::block_sptr &block : reachable(twin, Follow::messages_too)) {
    for (const gr::block_sptr &subscriber : subscribers_of(*block)) publishers[subscriber].insert(block);
  }
  std::lock_guard guard(topology_mutex);
  for (const auto &[sink, senders] : publishers) {
    if (senders.size() > 1 && sink->detail()->ninputs() == 0)
      sink->set_msg_handler(pmt::intern("system"), AwaitPublishers{sink.get(), sink->detail(), {senders.begin(), senders.end()}});
  }
}

}  // namespace gocuda
