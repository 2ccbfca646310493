// Sizes the buffers that twins read and write, so that fast streams get large calls and stock blocks behave as ever.
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/buffer.h>

#include <map>
#include <utility>

namespace gocuda {

// Returns the size that a buffer would have if stock blocks stood in the place of the twins.
long stock_items(gr::buffer &buffer, int port);

// Returns the items that GNU Radio's configuration, or a reader that is no twin, asks of a buffer.
long items_for_stock_readers(gr::buffer &buffer);

// Replaces a buffer that a twin writes or reads, unless it suits already. No block may be working yet.
//
//   A user has capped it                   It stays as GNU Radio made it
//   A stock reader needs stock's calls     It gets stock's size
//   A twin writes it                       It stays large, and the engine bounds what waits in it
//   A stock block writes it                It becomes a PacedBuffer, of so many times the size that its twins ask for
void fit_buffer(const gr::buffer_sptr &buffer, long times);

// By a block and its input: how many items more than usual may wait for it.
using Rooms = std::map<std::pair<gr::block_sptr, int>, long>;

// Returns the most items that add_room can give a reader.
long most_room(gr::buffer &buffer);

// Replaces a buffer that has been fitted, and returns the new one. Its writer's calls, and what its other readers see, stay the same.
gr::buffer_sptr add_room(const gr::buffer_sptr &buffer, const Rooms &rooms);

// Undoes add_room in a block's outputs, which unlock() has kept from the last run.
void remove_room(const gr::block_sptr &writer);

}  // namespace gocuda
