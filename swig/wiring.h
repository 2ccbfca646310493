// Records the connections around the twins at each start, for the report and the picture of `gocuda run`.
#pragma once

#include <deque>
#include <map>
#include <string>

#include "topology.h"

namespace gocuda::wiring {

using Port = std::pair<std::string, std::string>;  // a block's alias, and the number of a stream's port
using Edges = std::set<std::pair<Port, Port>>;

// Bounds the memory of a program that builds flowgraphs for ever.
constexpr size_t max_starts = 256;
inline std::mutex mutex;
// The stream edges and the message edges of each start, oldest first.
inline std::deque<std::pair<Edges, Edges>> starts;

// Opens the record of a start. The scheduler checks every block's topology before it starts any, so if each twin calls
// this from check_topology, all the twins of a flowgraph share one record.
inline void open() {
  std::lock_guard guard(mutex);
  if (starts.empty() || !starts.back().first.empty()) starts.emplace_back();
  if (starts.size() > max_starts) starts.pop_front();
}

// Adds the edges of all that a twin leads to. That misses a block which only sends messages to those.
inline void record(const gr::block_sptr &twin) {
  const Blocks blocks = reachable(twin, Follow::messages_too);
  std::scoped_lock guard(topology_mutex, mutex);
  auto &[streams, messages] = starts.back();
  std::map<gr::buffer_sptr, Port> writers;
  for (const gr::block_sptr &block : blocks) {
    for (int port = 0; port < block->detail()->noutputs(); port++)
      writers[block->detail()->output(port)] = {block->alias(), std::to_string(port)};
  }
  for (const gr::block_sptr &block : blocks) {
    for (int port = 0; port < block->detail()->ninputs(); port++) {
      const gr::buffer_reader_sptr input = block->detail()->input(port);
      if (input && writers.count(input->buffer())) streams.emplace(writers[input->buffer()], Port{block->alias(), std::to_string(port)});
    }
    for (const gr::block_sptr &subscriber : subscribers_of(*block)) messages.emplace(Port{block->alias(), ""}, Port{subscriber->alias(), ""});
  }
}

inline auto recorded() {
  std::lock_guard guard(mutex);
  return starts;
}

}  // namespace gocuda::wiring
