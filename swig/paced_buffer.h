// A large buffer that acts as a small one while its stream is slow.
//
// A fast stock source about triples its rate with a buffer of megabytes. At an audio rate the same buffer would hold
// tens of seconds. So its writer is shown room for 20 ms at the readers' recent rate, and at least what stock would have.
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/buffer.h>
#include <gnuradio/buffer_double_mapped.h>
#include <gnuradio/buffer_reader.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <climits>
#include <utility>

namespace gocuda {

// A reader that may fall further behind than the others, as it waits for a branch that holds items back.
struct LateReader : gr::buffer_reader {
  LateReader(const gr::buffer_sptr &buffer, unsigned index, const gr::block_sptr &block, long room, int most_shown)
      : gr::buffer_reader(buffer, index, block), room(room), most_shown(most_shown) {}

  int items_available() const override { return std::min(gr::buffer_reader::items_available(), most_shown); }

  const long room;
  const int most_shown;
};

class PacedBuffer : public gr::buffer {
 public:
  // Takes over the memory of another buffer, which nothing may use from then on. Of that, `room` items are for late readers.
  PacedBuffer(gr::buffer_sptr memory, const gr::block_sptr &writer, long room = 0)
      : gr::buffer(gr::buffer_mapping_type::double_mapped, memory->bufsize(), memory->get_sizeof_item(), 1, 1, writer),
        memory_(std::move(memory)),
        writer_(*writer),
        room_(room) {
    d_base = const_cast<char *>(memory_->base());
    d_bufsize = memory_->bufsize();
  }

  // Begins a run. Unless the writer takes calls of any size, it is never offered more than stock would offer.
  void restart(long stock_items, bool any_call_size) {
    stock_items_ = stock_items;
    any_call_size_ = any_call_size;
    rate_ = {};
    running_ = true;
  }

  // Ends a run. The buffer may outlast its twins, as across lock(), and is then as small as stock's.
  void stop() { running_ = false; }

  long stock_items() const { return stock_items_; }
  long room() const { return room_; }

  // Returns a reader to take the place of one that has read nothing.
  static gr::buffer_reader_sptr make_late(gr::buffer_reader &reader, long room, int most_shown) {
    auto &self = static_cast<PacedBuffer &>(*reader.buffer());
    const auto late = std::make_shared<LateReader>(reader.buffer(), self.index_sub(0, reader.items_available()), reader.link(), room, most_shown);
    late->declare_sample_delay(reader.sample_delay());
    self.d_readers.push_back(late.get());
    return late;
  }

  int space_available() override {
    long backlog = 0;
    uint64_t taken = nitems_written();
    // What a block needs for one call may grow while it runs.
    long least = std::max({stock_items_, 2L * writer_.output_multiple(), 2L * writer_.min_noutput_items()});
    for (gr::buffer_reader *reader : d_readers) {
      const auto *late = room_ && running_ ? dynamic_cast<LateReader *>(reader) : nullptr;
      backlog = std::max(backlog, reader->gr::buffer_reader::items_available() - (late ? late->room : 0));
      taken = std::min(taken, reader->nitems_read());
      least = std::max(least, 2L * reader->link()->history());
    }
    if (taken != d_last_min_items_read) prune_tags(std::exchange(d_last_min_items_read, taken));

    const long size = std::min<long>(std::max(least, running_ ? rate_.items_in_horizon(taken, least) : 0), d_bufsize - room_);
    // As in stock, a call gets half of the buffer at most. A source on a pipe waits until it has filled its call.
    return std::clamp(size - 1 - backlog, 0L, (any_call_size_ ? size : std::min(least, size)) / 2);
  }

  void post_work(int) override {}
  // GNU Radio asks for this from 3.10.13 on.
  gr::buffer_type get_buffer_type() const { return gr::buffer_double_mapped::type; }

 protected:
  unsigned index_add(unsigned a, unsigned b) override { return (a + b) % d_bufsize; }
  unsigned index_sub(unsigned a, unsigned b) override { return (a + d_bufsize - b) % d_bufsize; }

 private:
  // The readers' sustained rate, estimated as for the engine's windows. A burst that only fills the buffers downstream
  // must not count, so this takes the lower of the last two intervals' rates, and a small share of all items so far:
  // 1/32 until that is stock's size, and a quarter of those after.
  class SustainedRate {
   public:
    long items_in_horizon(uint64_t taken, long stock_items) {
      const Clock::time_point now = Clock::now();
      if (taken > taken_ && now - since_ >= horizon / 2) {
        const long latest = (taken - taken_) * (horizon / (now - since_));
        sustained_ = std::min(latest, std::exchange(last_, latest));
        since_ = now;
        taken_ = taken;
      }
      return std::min<long>(sustained_, stock_items + (static_cast<long>(taken) - 32 * stock_items) / 4);
    }

   private:
    using Clock = std::chrono::steady_clock;
    static constexpr std::chrono::duration<double> horizon{0.02};

    Clock::time_point since_ = Clock::now();
    uint64_t taken_ = 0;
    long last_ = LONG_MAX, sustained_ = LONG_MAX;
  };

  const gr::buffer_sptr memory_;
  const gr::block &writer_;
  const long room_;
  long stock_items_ = 0;
  bool any_call_size_ = false;
  std::atomic<bool> running_{false};
  SustainedRate rate_;
};

}  // namespace gocuda
