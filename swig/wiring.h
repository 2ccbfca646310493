// Records the connections around the twins at each start, for the report and the picture of `gocuda run`.
#pragma once

#include <boost/core/demangle.hpp>
#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <typeinfo>

#include "topology.h"

namespace gocuda::wiring {

using Port = std::pair<std::string, std::string>;  // a block's alias, and the number of a stream's port
using Edges = std::set<std::pair<Port, Port>>;
using Identities = std::map<std::string, std::pair<long, std::string>>;  // by alias: a block's unique id and C++ class

// Bounds the memory of a program that builds flowgraphs for ever.
constexpr size_t max_starts = 256;
inline std::mutex mutex;
// The stream edges, the message edges and the blocks of each start, oldest first.
inline std::deque<std::tuple<Edges, Edges, Identities>> starts;

inline std::string class_name(const std::type_info &type) { return boost::core::demangle(type.name()); }

// Opens the record of a start. The scheduler checks every block's topology before it starts any, so if each twin calls
// this from check_topology, all the twins of a flowgraph share one record.
inline void open() {
  std::lock_guard guard(mutex);
  if (starts.empty() || !std::get<0>(starts.back()).empty()) starts.emplace_back();
  if (starts.size() > max_starts) starts.pop_front();
}

// Adds the edges of all that a twin leads to. That misses a block which only sends messages to those.
inline void record(const gr::block_sptr &twin) {
  const Blocks blocks = reachable(twin, Follow::messages_too);
  std::scoped_lock guard(topology_mutex, mutex);
  auto &[streams, messages, identities] = starts.back();
  std::map<gr::buffer_sptr, Port> writers;
  for (const gr::block_sptr &block : blocks) {
    const gr::block &itself = *block;
    identities[block->alias()] = {block->unique_id(), class_name(typeid(itself))};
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
