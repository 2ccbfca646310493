// Custom buffers, such as other accelerators' blocks ask for, are mapped only once. Their writer moves the unread items
// back to the start when it comes to the end, and first waits until no block is using them.
#pragma once

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer.h>
#include <gnuradio/buffer_reader.h>
#include <gnuradio/custom_lock.h>

#include <vector>

namespace gocuda {

// Those of a twin's buffers that are of that kind.
class MovingBuffers {
 public:
  void find(gr::block_detail &ports) {
    for (int port = 0; port < ports.noutputs(); port++) add(ports.output(port));
    outputs_ = buffers_.size();
    for (int port = 0; port < ports.ninputs(); port++) add(ports.input(port)->buffer());
  }

  // Makes room in the outputs, and then keeps all items in place until let_go.
  void hold() {
    if (std::exchange(held_, true)) return;
    for (size_t i = 0; i < outputs_; i++) {
      if (!buffers_[i]->output_blkd_cb_ready(1)) continue;
      const gr::custom_lock lock(*buffers_[i]->mutex(), buffers_[i]);
      buffers_[i]->output_blocked_callback(1);
    }
    for (const gr::buffer_sptr &buffer : buffers_) buffer->increment_active();
  }

  void let_go() {
    if (!std::exchange(held_, false)) return;
    for (const gr::buffer_sptr &buffer : buffers_) buffer->decrement_active();
  }

  bool empty() const { return buffers_.empty(); }

  void clear() {
    let_go();
    buffers_.clear();
  }

 private:
  void add(const gr::buffer_sptr &buffer) {
    if (buffer->get_mapping_type() != gr::buffer_mapping_type::double_mapped) buffers_.push_back(buffer);
  }

  // The outputs' come first.
  std::vector<gr::buffer_sptr> buffers_;
  size_t outputs_ = 0;
  bool held_ = false;
};

}  // namespace gocuda
