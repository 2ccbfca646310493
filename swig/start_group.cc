#include "start_group.h"

#include <private.h>

#include <map>

#include "buffers.h"
#include "message_sinks.h"
#include "native_block.h"
#include "topology.h"
#include "wiring.h"

namespace gocuda {

std::shared_ptr<StartGroup> StartGroup::of(NativeBlock &first) {
  // The groups of the twins that another has found, and that have yet to start.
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

void StartGroup::prepare() {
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

void StartGroup::arrive() {
  if (++arrived_ < twins_.size()) return;
  std::vector<gocuda_block *> handles;
  for (const NativeBlock *twin : twins_) handles.push_back(twin->handle());
  gocuda_open(handles.data(), handles.size());
}

}  // namespace gocuda
