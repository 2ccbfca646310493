// Finds a block's neighbours in its flowgraph, once the scheduler has connected them.
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/block_detail.h>
#include <gnuradio/block_registry.h>
#include <gnuradio/buffer_reader.h>

#include <mutex>
#include <set>
#include <vector>

namespace gocuda {

using Blocks = std::vector<gr::block_sptr>;

// Held to replace a buffer, and to follow the streams of blocks whose buffers another thread may be replacing.
inline std::mutex topology_mutex;

inline gr::block_sptr shared(gr::block &block) { return gr::cast_to_block_sptr(block.to_basic_block()); }

inline Blocks readers_of(gr::buffer &buffer) {
  Blocks readers;
  for (size_t i = 0; i < buffer.nreaders(); i++) readers.push_back(buffer.reader(i)->link());
  return readers;
}

// Returns a block once for each message connection to it.
inline Blocks subscribers_of(gr::block &publisher) {
  Blocks subscribers;
  const pmt::pmt_t ports = publisher.message_ports_out();
  for (size_t i = 0; i < pmt::length(ports); i++) {
    for (pmt::pmt_t list = publisher.message_subscribers(pmt::vector_ref(ports, i)); pmt::is_pair(list); list = pmt::cdr(list)) {
      try {
        const gr::block_sptr subscriber = gr::cast_to_block_sptr(global_block_registry.block_lookup(pmt::caar(list)));
        if (subscriber && subscriber->detail()) subscribers.push_back(subscriber);
      } catch (const std::exception &) {
        // A subscription outlives the block of an earlier flowgraph.
      }
    }
  }
  return subscribers;
}

// Returns whether the last run left items unread in any buffer on the way to a block.
inline bool items_in_flight(gr::block &last) {
  Blocks found{shared(last)};
  std::set<gr::block_sptr> known;
  std::lock_guard guard(topology_mutex);
  try {
    for (size_t next = 0; next < found.size(); next++) {
      const gr::block_detail_sptr ports = found[next]->detail();
      for (int port = 0; ports && port < ports->ninputs(); port++) {
        const gr::buffer_reader_sptr input = ports->input(port);
        if (!input || input->nitems_read() < input->buffer()->nitems_written()) return true;
        if (known.insert(input->buffer()->link()).second) found.push_back(input->buffer()->link());
      }
    }
  } catch (const std::bad_weak_ptr &) {
    return true;  // The rest of its flowgraph is gone.
  }
  return false;
}

enum class Follow { writers, streams, messages_too };

// Returns a block and all that can be reached from it: up its streams, along them either way, or also from publisher to subscriber.
inline Blocks reachable(const gr::block_sptr &first, Follow follow) {
  Blocks found{first};
  std::set<gr::block_sptr> known{first};
  const auto add = [&](const Blocks &blocks) {
    for (const gr::block_sptr &block : blocks) {
      if (known.insert(block).second) found.push_back(block);
    }
  };
  std::lock_guard guard(topology_mutex);
  for (size_t next = 0; next < found.size(); next++) {
    const gr::block_sptr block = found[next];
    gr::block_detail &ports = *block->detail();
    try {
      for (int port = 0; port < ports.ninputs(); port++) {
        if (const gr::buffer_reader_sptr input = ports.input(port)) add({input->buffer()->link()});
      }
      for (int port = 0; follow != Follow::writers && port < ports.noutputs(); port++) add(readers_of(*ports.output(port)));
    } catch (const std::bad_weak_ptr &) {
      // An old subscription has led to what is left of an earlier flowgraph.
    }
    if (follow == Follow::messages_too) add(subscribers_of(*block));
  }
  return found;
}

}  // namespace gocuda
