// Turns PMT messages into the engine's values.
#pragma once

#include <pmt/pmt.h>

#include <cmath>

#include "engine.h"
#include "numbers.h"

namespace gocuda {

inline void put_entry(gocuda_values *entries, const std::string &key, const pmt::pmt_t &value) {
  Numbers numbers(value);
  if (numbers.values.empty() && !numbers.list) numbers.values = {NAN};
  check(gocuda_values_put(entries, key.c_str(), numbers.pairs(), numbers.values.size(), numbers.list));
  const double rows[2] = {static_cast<double>(numbers.rows), 0};
  if (numbers.rows) check(gocuda_values_put(entries, (key + ".rows").c_str(), rows, 1, false));
}

inline void post_message(gocuda_block *block, const std::string &port, const pmt::pmt_t &message) {
  const Values entries = make_values();
  const auto put_pair = [&](const pmt::pmt_t &pair) {
    put_entry(entries.get(), pmt::write_string(pmt::car(pair)), pmt::cdr(pair));
  };
  const bool dictionary = pmt::is_dict(message), pair = !dictionary && pmt::is_pair(message);
  if (dictionary) {
    for (auto rest = pmt::dict_items(message); pmt::is_pair(rest); rest = pmt::cdr(rest)) put_pair(pmt::car(rest));
  } else if (pair) {
    put_pair(message);
  } else {
    put_entry(entries.get(), "", message);
  }
  gocuda_block_post(block, port.c_str(), entries.get(), pair);
}

}  // namespace gocuda
