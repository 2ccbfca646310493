// GNU Radio has no call that lists its blocks, so this file alone is compiled with -fno-access-control.
#include "user_caps.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/block_registry.h>
#include <gnuradio/buffer.h>
#include <gnuradio/prefs.h>

#include <climits>
#include <map>
#include <mutex>
#include <set>
#include <thread>

namespace gocuda {
namespace {

using Output = std::pair<long, int>;  // a block's unique_id, and a port

std::mutex caps_mutex;
std::map<Output, long> caps;
size_t smallest_cap;

// The blocks that the last note may still serve, on the thread that took it. One that asks twice is in a later start.
std::set<long> unserved;
std::thread::id noter;

// Once a block has run, d_max_output_buffer holds the size of its buffer, which is no cap of the user's.
bool is_only_last_size(const gr::block &block, int port, size_t item_bytes) {
  const long items = block.d_max_output_buffer[port];
  const gr::block_detail_sptr ports = block.detail();
  return ports && port < ports->noutputs() && ports->output(port)->bufsize() == items &&
         items >= static_cast<long>(default_buffer_bytes() / item_bytes) && !caps.count({block.unique_id(), port});
}

void take_note() {
  std::lock_guard guard(global_block_registry.d_mutex);
  std::map<Output, long> found;
  smallest_cap = SIZE_MAX;
  noter = std::this_thread::get_id();
  unserved.clear();
  for (const auto &[name, block] : global_block_registry.primitive_map) {
    unserved.insert(block->unique_id());
    for (int port = 0; port < static_cast<int>(block->d_max_output_buffer.size()); port++) {
      const long items = block->d_max_output_buffer[port];
      if (items <= 0 || block->output_signature()->max_streams() == 0) continue;
      const size_t item_bytes = block->output_signature()->sizeof_stream_item(port);
      if (is_only_last_size(*block, port, item_bytes)) continue;
      found[{block->unique_id(), port}] = items;
      smallest_cap = std::min(smallest_cap, items * item_bytes);
    }
  }
  caps.swap(found);
}

}  // namespace

size_t note_user_caps(const gr::block &twin) {
  std::lock_guard guard(caps_mutex);
  if (noter != std::this_thread::get_id() || !unserved.count(twin.unique_id())) take_note();
  unserved.erase(twin.unique_id());
  return smallest_cap;
}

void expire_user_caps() {
  std::lock_guard guard(caps_mutex);
  unserved.clear();
}

long user_cap(const gr::block &block, int port) {
  std::lock_guard guard(caps_mutex);
  const auto found = caps.find({block.unique_id(), port});
  return found == caps.end() ? LONG_MAX : found->second;
}

long default_buffer_bytes() {
  static const long bytes = 2 * gr::prefs::singleton()->get_long("DEFAULT", "buffer_size", 32 << 10);
  return bytes;
}

}  // namespace gocuda
