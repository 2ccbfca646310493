// Finds how many items a block may hold back before branches that meet again stall.
//
// A block that lacks input waits for its writer, and one that lacks room waits for a reader. A flowgraph stalls if such
// waits lead from a block's input round to its output. The slack is the least that the buffers on such a path then hold.
#pragma once

#include <algorithm>
#include <map>
#include <utility>

#include "buffers.h"
#include "topology.h"

namespace gocuda {

// Returns a count of items that a block of one input, and of rate 1, must stay below. It is 0 if there is no such path.
inline int64_t slack_around(gr::block &holder) {
  // Of a block that the holder may wait for: the items on the way there, and what each of its outputs counts among those.
  struct Wait {
    double items, weight;
  };
  using Waits = std::map<gr::block *, Wait>;
  std::lock_guard guard(topology_mutex);
  Waits least{{holder.detail()->input(0)->buffer()->link().get(), {0, 1}}}, news = least;
  // A path that is longer than this has gone round a stall of which the holder is no part.
  for (size_t length = 0; !news.empty() && length < least.size(); length++) {
    const auto reach = [&](gr::block *block, Wait wait) {
      if (const auto known = least.find(block); known == least.end() || wait.items < known->second.items) least[block] = news[block] = wait;
    };
    for (const auto &[block, wait] : std::exchange(news, {})) {
      if (block == &holder) continue;
      gr::block_detail &ports = *block->detail();
      const double multiple = block->output_multiple(), rate = block->relative_rate();
      // The items that do not fill a call are held back too. A block of fixed rate does not wait for a mere alignment.
      const double unused = std::max((block->output_multiple_set() || !block->fixed_rate() ? multiple : 1) / rate - 1, 0.0);
      for (int port = 0; port < ports.ninputs(); port++) {
        reach(ports.input(port)->buffer()->link().get(), {wait.items - unused * wait.weight * rate, wait.weight * rate});
      }
      for (int port = 0; port < ports.noutputs(); port++) {
        gr::buffer &buffer = *ports.output(port);
        const double full = std::min<long>(buffer.bufsize(), stock_items(buffer, port)) - multiple;
        for (const gr::block_sptr &reader : readers_of(buffer)) {
          const double items = wait.items + (full - (reader->history() - 1)) * wait.weight;
          if (reader.get() != &holder) reach(reader.get(), {items, wait.weight / reader->relative_rate()});
        }
      }
    }
  }
  // Half is left for what blocks hold back unannounced.
  return least.count(&holder) ? static_cast<int64_t>(std::clamp(least[&holder].items / 2, 0.0, 1e9)) + 1 : 0;
}

}  // namespace gocuda
