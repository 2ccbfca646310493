// Sizes the buffers that twins read and write, so that fast streams get large calls and stock blocks behave as ever.
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/buffer.h>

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

}  // namespace gocuda
