// Finds the room that branches need where they meet again, if a twin on one holds items back that stock's block would not.
//
// Every stream lags by what is held back on its way. A block goes at the pace of the input that lags most, so the others
// need room for the difference. A stream on no loop of connections needs none.
//
// A user's block may change the rate without declaring it. A lag is then known only in the items before that block, so
// branches get their room in front of each such block too.
#pragma once

#include <gnuradio/blocks/repeat.h>
#include <private.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "buffers.h"
#include "native_block.h"
#include "topology.h"

namespace gocuda {

class RoomPlan {
 public:
  // Takes all the blocks that streams connect. Twins hold back less where a buffer cannot have the room.
  explicit RoomPlan(const Blocks &blocks) {
    for (const gr::block_sptr &block : blocks) {
      const NativeBlock *twin = as_twin(block);
      if (const long items = twin ? gocuda_block_holds_back(twin->handle()) : 0) held_[block] = items;
    }
    if (held_.empty()) return;
    find_loops(blocks[0], nullptr);
    const auto wanted = held_;
    do {
      streams_.clear();
      rooms_.clear();
      cut_.clear();
      for (const gr::block_sptr &block : blocks) follow(block);
      for (const auto &[holder, share] : cut_) held_[holder] *= share;
    } while (!cut_.empty());
    for (const auto &[block, items] : held_) {
      if (items < wanted.at(block)) as_twin(block)->hold_back_only(items);
    }
  }

  const std::map<gr::buffer_sptr, Rooms> &rooms() const { return rooms_; }

 private:
  using Input = Rooms::key_type;

  // What a block writes.
  struct Stream {
    // It has so many items for each of a source's.
    const gr::block *source;
    double rate;
    // The items that its holders may keep from it.
    double lag = 0;
    std::set<gr::block_sptr> holders{};
    // The inputs on its way whose blocks declare no rate, each with its own stream's rate.
    std::map<Input, double> undeclared{};
  };

  // Searches depth first, along streams either way. Returns the earliest block to which the search came round.
  size_t find_loops(const gr::block_sptr &block, const gr::buffer_reader *from) {
    const size_t own = order_.emplace(block, order_.size()).first->second;
    size_t earliest = own;
    const auto cross = [&](const gr::buffer_reader *edge, const gr::block_sptr &next) {
      if (edge == from) return;
      const size_t reached = order_.count(next) ? order_[next] : find_loops(next, edge);
      if (reached <= own) on_loop_.insert(edge);
      earliest = std::min(earliest, reached);
    };
    gr::block_detail &ports = *block->detail();
    for (int port = 0; port < ports.ninputs(); port++) cross(ports.input(port).get(), ports.input(port)->buffer()->link());
    for (int port = 0; port < ports.noutputs(); port++) {
      gr::buffer &buffer = *ports.output(port);
      for (size_t i = 0; i < buffer.nreaders(); i++) cross(buffer.reader(i), buffer.reader(i)->link());
    }
    return earliest;
  }

  // Notes the room that a block's inputs need.
  const Stream &follow(const gr::block_sptr &block) {
    if (streams_.count(block)) return streams_[block];
    gr::block_detail &ports = *block->detail();
    Stream out{block.get(), 1};
    std::map<int, const Stream *> looped;
    bool lag_in_doubt = false;
    for (int port = 0; port < ports.ninputs(); port++) {
      const Stream &in = follow(ports.input(port)->buffer()->link());
      if (port == 0) out = {in.source, in.rate * rate_of(block)};
      if (!on_loop_.count(ports.input(port).get())) continue;
      looped[port] = &in;
      lag_in_doubt |= in.lag > 0 && !in.undeclared.empty();
      out.holders.insert(in.holders.begin(), in.holders.end());
      out.undeclared.insert(in.undeclared.begin(), in.undeclared.end());
      if (!declares_rate(block)) out.undeclared[{block, port}] = in.rate;
    }
    for (const auto &[port, in] : looped) {
      double lag = 0;
      for (const auto &[_, other] : looped) {
        // Branches of one source differ in rate at a multiplexer, and seem to where only one declares its change.
        lag = std::max(lag, other->lag * (in->source == other->source ? std::max(in->rate / other->rate, 1.0) : 1));
      }
      out.lag = std::max(out.lag, whole_calls(*block, lag * rate_of(block)));
      give_room({block, port}, lag - in->lag, out.holders);
      for (const auto &[input, rate] : in->undeclared) {
        if (lag_in_doubt) give_room(input, (lag - in->lag) * rate / in->rate, out.holders);
      }
    }
    if (const long items = held_on_loop(block)) {
      out.lag += items;
      out.holders.insert(block);
    }
    return streams_[block] = out;
  }

  // Lets so many more items wait at an input, or notes how far the holders that cause it must be cut.
  void give_room(const Input &input, double items, const std::set<gr::block_sptr> &holders) {
    const gr::buffer_sptr buffer = input.first->detail()->input(input.second)->buffer();
    // What the writer may hold back, it may also give at once.
    const double room = whole_calls(*buffer->link(), items + held_on_loop(buffer->link())), most = most_room(*buffer);
    if (room > 0) rooms_[buffer][input] = std::max<long>(rooms_[buffer][input], std::min(room, most));
    for (const gr::block_sptr &holder : holders) {
      if (room > most) cut_[holder] = std::min(cut_.emplace(holder, 1).first->second, most / room);
    }
  }

  // In 3.10.12, repeat keeps its rate from the scheduler.
  static double rate_of(const gr::block_sptr &block) {
    const auto repeat = std::dynamic_pointer_cast<gr::blocks::repeat>(block);
    return repeat ? repeat->interpolation() : block->relative_rate();
  }

  static bool declares_rate(const gr::block_sptr &block) { return as_twin(block) || block->fixed_rate() || rate_of(block) != 1; }

  long held_on_loop(const gr::block_sptr &block) {
    return held_.count(block) && on_loop_.count(block->detail()->input(0).get()) ? held_[block] : 0;
  }

  // Rounds a count of a block's output items up.
  static double whole_calls(const gr::block &block, double items) {
    const int multiple = block.output_multiple_set() ? block.output_multiple() : 1;
    return std::ceil(items / multiple * (1 - 1e-12)) * multiple;
  }

  std::map<gr::block_sptr, long> held_;
  std::map<gr::block_sptr, size_t> order_;
  std::set<const gr::buffer_reader *> on_loop_;
  std::map<gr::block_sptr, Stream> streams_;
  std::map<gr::buffer_sptr, Rooms> rooms_;
  // The share of its items that a twin may still hold back.
  std::map<gr::block_sptr, double> cut_;
};

}  // namespace gocuda
