// Starts the clocks of the throttles behind twins when the stream begins.
//
// A throttle counts time from its own start, so it would make up for the twins' compiling with a burst. That looks like a fast
// sink, and the buffers in front would grow for it, and then hold seconds of a slow stream.
#pragma once

#include <algorithm>

#include "native_block.h"
#include "topology.h"
#include "wiring.h"

namespace gocuda {

inline Blocks throttles_behind_twins(const Blocks &blocks) {
  Blocks throttles;
  for (const gr::block_sptr &block : blocks) {
    if (const gr::block &object = *block; wiring::class_name(typeid(object)) != "gr::blocks::throttle_impl") continue;
    const Blocks before = reachable(block, Follow::writers);
    if (std::any_of(before.begin(), before.end(), as_twin)) throttles.push_back(block);
  }
  return throttles;
}

// A throttle's start does nothing else. It takes no lock, so this must come before the twins give any item.
inline void restart_clocks(const Blocks &throttles) {
  for (const gr::block_sptr &throttle : throttles) throttle->start();
}

}  // namespace gocuda
