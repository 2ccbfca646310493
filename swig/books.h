// Keeps GNU Radio's books for a twin, in the place of the scheduler: counts, tags, and who is woken when.
//
// The engine's driver calls in here, from whichever thread is driving the twin's island. The twin's own thread sleeps,
// unless the driver asks it to watch a buffer that a stock block writes or reads.
#pragma once

#include <gnuradio/block_detail.h>
#include <private.h>

#include <chrono>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "moving_buffers.h"
#include "tags.h"

namespace gocuda {

class NativeBlock;

// Tells a block's neighbours that it is done.
void end_streams(gr::block &block);

class Books {
 public:
  explicit Books(NativeBlock &block) : block_(block) {}

  // Begins a run whose calls have at most so many items, and returns what the engine is to be given.
  gocuda_books *open(const gocuda_layout &layout, int most_items, std::thread::id own_thread);
  // Waits on the twin's own thread until the driver should look, and returns false if the twin has finished instead.
  // Stopping the flowgraph interrupts it.
  bool sleep();
  void close();

  Tags tags;

 private:
  void keep(gocuda_chore chore, int argument);
  void look();
  void look_at_output(int port);
  void account();
  void await(gocuda_awaited awaited);
  void finish();

  using Clock = std::chrono::steady_clock;
  enum class News { none, little, enough };
  std::optional<gocuda_awaited> await_signal(Clock::time_point deadline);
  News find_news(gocuda_awaited awaited);

  NativeBlock &block_;
  gr::block_detail_sptr ports_;
  // What ports_ holds, without the cost of copying shared pointers, and what the driver last saw there. The buffer's
  // mutex guards that.
  struct Input {
    gr::buffer_reader *reader;
    gr::buffer *buffer;
    uint64_t written = 0;
    bool done = false;
  };
  struct Output {
    gr::buffer *buffer;
    uint64_t taken = 0, backlog = 0;
    bool done = false;
  };
  std::vector<Input> readers_;
  std::vector<Output> buffers_;
  std::thread::id own_thread_;
  gocuda_books shared_{};
  std::vector<gocuda_driven_input> inputs_;
  std::vector<gocuda_driven_output> outputs_;
  std::pair<int64_t, int64_t> rate_;
  int64_t most_items_ = 0;  // of one call
  bool counts_performance_ = false;
  MovingBuffers moving_;
  std::string failure_;

  // The mutex of the scheduler's signals guards these.
  gocuda_awaited awaited_ = GOCUDA_NO_EVENT;
  bool fed_by_host_ = false, finished_ = false;
};

}  // namespace gocuda
