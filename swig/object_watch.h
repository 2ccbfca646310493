// Notices, before each start, that a twin's constellation, packet header or header format has changed.
#pragma once

#include <gnuradio/digital/constellation.h>
#include <pybind11/pybind11.h>

#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

#include "header_format.h"
#include "ofdm_objects.h"

namespace gocuda {

// It takes the GIL only after a change. A start holds the flowgraph's lock, which top_block.lock() waits for while it
// holds the GIL, so taking that at every start could deadlock.
class ObjectWatch {
 public:
  // The caller keeps the function alive while the block is, so that no destructor needs Python.
  explicit ObjectWatch(pybind11::handle changed) : changed_(changed) {}

  // Remembers such an object, or None, and its present state.
  void see(pybind11::handle object) {
    const std::lock_guard guard(mutex_);
    if (pybind11::isinstance<gr::digital::packet_header_default>(object)) {
      header_ = object.cast<gr::digital::packet_header_default::sptr>();
    } else if (pybind11::isinstance<gr::digital::header_format_base>(object)) {
      format_ = object.cast<gr::digital::header_format_base::sptr>();
    } else {
      constellation_ = object.cast<gr::digital::constellation_sptr>();
    }
    seen_ = state();
  }

  // Calls the function if the object is not as it was seen.
  void check() {
    if (const std::lock_guard guard(mutex_); state() == seen_) return;
    const pybind11::gil_scoped_acquire gil;
    try {
      changed_();
    } catch (const pybind11::error_already_set &error) {
      throw std::invalid_argument(pybind11::str(error.value()));
    }
  }

 private:
  // All that the object's methods can change, as bytes, so that NaN equals itself.
  std::string state() const {
    if (header_) return std::to_string(PacketHeader::number(*header_));
    if (format_) {
      const HeaderFormat now = read_format(*format_, true).value();
      return std::to_string(now.number) + ":" + std::string(now.constant.begin(), now.constant.end());
    }
    std::string bytes;
    if (!constellation_) return bytes;
    const auto add = [&](const auto &list) { bytes.append(reinterpret_cast<const char *>(list.data()), list.size() * sizeof list[0]); };
    const std::vector<gr_complex> points = constellation_->points();
    const bool coded = constellation_->apply_pre_diff_code();
    add(points);
    bytes += coded;
    for (const std::vector<float> &ratios : constellation_->soft_dec_lut()) add(ratios);
    // Only a soft decision shows the noise power.
    if (!coded || constellation_->pre_diff_code().size() >= points.size()) add(constellation_->calc_soft_dec(points.at(0)));
    return bytes;
  }

  const pybind11::handle changed_;
  std::mutex mutex_;
  gr::digital::constellation_sptr constellation_;
  gr::digital::packet_header_default::sptr header_;
  gr::digital::header_format_base::sptr format_;
  std::string seen_;
};

}  // namespace gocuda
