#include "start_group.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

#include <map>
#include <set>

#include "buffers.h"
#include "native_block.h"

namespace gocuda {
namespace {

// The groups of the twins that have been found by a neighbour, and have yet to start.
std::mutex awaited_mutex;
std::map<const NativeBlock *, std::shared_ptr<StartGroup>> awaited;

void add_buffers(const NativeBlock &twin, std::set<gr::buffer_sptr> &known, std::vector<gr::buffer_sptr> &list) {
  gr::block_detail &ports = *twin.detail();
  for (int port = 0; port < ports.ninputs() + ports.noutputs(); port++) {
    const gr::buffer_sptr buffer = port < ports.ninputs() ? ports.input(port)->buffer() : ports.output(port - ports.ninputs());
    if (known.insert(buffer).second) list.push_back(buffer);
  }
}

}  // namespace

std::shared_ptr<StartGroup> StartGroup::of(NativeBlock &first) {
  std::lock_guard guard(awaited_mutex);
  if (!awaited.count(&first)) {
    const auto group = std::make_shared<StartGroup>();
    std::set<gr::buffer_sptr> known;
    const auto add = [&](NativeBlock *twin) {
      if (!twin || !awaited.emplace(twin, group).second) return;
      group->twins_.push_back(twin);
      add_buffers(*twin, known, group->buffers_);
    };
    add(&first);
    for (size_t next = 0; next < group->buffers_.size(); next++) {
      const gr::buffer_sptr buffer = group->buffers_[next];
      add(as_twin(buffer->link()));
      for (size_t i = 0; i < buffer->nreaders(); i++) add(as_twin(buffer->reader(i)->link()));
    }
  }
  return std::move(awaited.extract(&first).mapped());
}

void StartGroup::fit_buffers() {
  std::call_once(fitted_, [this] {
    for (NativeBlock *twin : twins_) twin->restore_buffers();
    for (const gr::buffer_sptr &buffer : std::exchange(buffers_, {})) fit_buffer(buffer);
  });
}

}  // namespace gocuda
