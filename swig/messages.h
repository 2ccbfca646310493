// Turns PMT messages into the engine's values.
#pragma once

#include <pmt/pmt.h>

#include <cmath>

#include "engine.h"

namespace gocuda {

inline void put_entry(gocuda_values *entries, const pmt::pmt_t &entry) {
  const pmt::pmt_t key = pmt::car(entry), value = pmt::cdr(entry);
  double number[2] = {NAN, 0};
  if (pmt::is_uint64(value)) number[0] = pmt::to_uint64(value);
  if (pmt::is_real(value) || pmt::is_integer(value)) number[0] = pmt::to_double(value);
  check(gocuda_values_put(entries, pmt::write_string(key).c_str(), number, 1, false));
}

// Delivers a dictionary or a pair. Throws on anything else.
inline void post_message(gocuda_block *block, const std::string &port, const pmt::pmt_t &message) {
  const Values entries = make_values();
  const bool pair = !pmt::is_dict(message);
  if (pair && !pmt::is_pair(message)) throw std::invalid_argument("it is neither a dictionary nor a pair");
  if (pair) {
    put_entry(entries.get(), message);
  } else {
    for (auto rest = pmt::dict_items(message); pmt::is_pair(rest); rest = pmt::cdr(rest)) put_entry(entries.get(), pmt::car(rest));
  }
  gocuda_block_post(block, port.c_str(), entries.get(), pair);
}

}  // namespace gocuda
