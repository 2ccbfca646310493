// Keeps a block that several others send messages to running until the last of them has ended.
//
// GNU Radio ends such a block with the first, and so drops what the others have yet to send. Stock blocks seldom lose
// that race, because their branches advance together, and slowly. Twins can finish a whole recording while one branch's
// frames are still in its message handlers.
#pragma once

#include <algorithm>
#include <map>

#include "topology.h"

namespace gocuda {

using Publishers = std::set<std::weak_ptr<gr::block>, std::owner_less<>>;

// Handles a block's system port, on which each message connection says "done" once.
struct AwaitPublishers {
  gr::block *sink;
  // Identifies the run: a later start() gives the sink a new block_detail, and perhaps other publishers.
  std::weak_ptr<gr::block_detail> ports;
  Publishers publishers;
  int ended = 0;

  void operator()(const pmt::pmt_t &message) {
    if (ports.lock() == sink->detail() && pmt::eq(pmt::car(message), pmt::intern("done")) && ++ended < awaited()) return;
    ended = 0;
    sink->system_handler(message);
  }

  // Counts the connections as they are now. A publisher downstream of the sink may end only after it, and is left out.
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

// Installs that handler on the message sinks that can be reached from a twin. None of them may be working yet.
inline void await_all_publishers(const gr::block_sptr &twin) {
  // Branches that no stream joins each make their own call, so a sink's publishers accumulate for the whole run.
  static std::map<std::weak_ptr<gr::block_detail>, Publishers, std::owner_less<>> known;
  std::map<gr::block_sptr, Publishers> found;
  for (const gr::block_sptr &block : reachable(twin, Follow::messages_too)) {
    for (const gr::block_sptr &subscriber : subscribers_of(*block)) found[subscriber].insert(block);
  }
  std::lock_guard guard(topology_mutex);
  for (auto entry = known.begin(); entry != known.end();) entry = entry->first.expired() ? known.erase(entry) : std::next(entry);
  for (auto &[sink, publishers] : found) {
    Publishers &all = known[sink->detail()];
    all.merge(publishers);
    if (all.size() > 1 && sink->detail()->ninputs() == 0)
      sink->set_msg_handler(pmt::intern("system"), AwaitPublishers{sink.get(), sink->detail(), all});
  }
}

}  // namespace gocuda
