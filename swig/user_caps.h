// The caps that users have put on buffers with set_max_output_buffer.
//
// GNU Radio overwrites a block's cap as it allocates the buffer, and until then a twin cannot know its neighbours. So
// the caps of all the process's blocks are noted before each allocation.
#pragma once

#include <gnuradio/block.h>

namespace gocuda {

// Notes the caps as they are now, and returns the smallest in bytes, or SIZE_MAX if there is none. The twins of one start
// share the first one's note, or starting would take the square of their number.
size_t note_user_caps(const gr::block &twin);

// Ends that sharing, once the buffers are allocated.
void expire_user_caps();

// Returns the items to which an output was capped at the last note, or LONG_MAX.
long user_cap(const gr::block &block, int port);

// The size of GNU Radio's buffers, where no block asks for another.
long default_buffer_bytes();

}  // namespace gocuda
