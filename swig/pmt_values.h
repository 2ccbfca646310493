// Turns the PMTs of tags and messages into the engine's values.
#pragma once

#include <pmt/pmt.h>

#include <any>
#include <cmath>
#include <complex>
#include <vector>

#include "engine.h"
#include "slicer.h"

namespace gocuda {

struct Numbers {
  std::vector<std::complex<double>> values;
  bool list = false;
  // How many vectors a vector of vectors held.
  size_t rows = 0;

  // Is empty if any part of the PMT is neither a number, a bool nor a vector of them. name is the tag's key or the
  // message's port: under set_constellation, only a constellation has numbers, which are its Slicer's.
  Numbers(const pmt::pmt_t &value, const std::string &name) {
    if (!(name == "set_constellation" ? append_slicer(value) : append(value, 0))) *this = Numbers();
  }

  const double *pairs() const { return reinterpret_cast<const double *>(values.data()); }

 private:
  Numbers() = default;

  template <class T>
  bool extend(const std::vector<T> &elements) {
    for (const T &element : elements) values.emplace_back(element);
    return true;
  }

  bool append_slicer(const pmt::pmt_t &value) {
    if (!pmt::is_any(value)) return false;
    using std::any_cast;  // or Boost's, where the PMT holds that kind
    const auto held = pmt::any_ref(value);
    const auto *constellation = any_cast<gr::digital::constellation_sptr>(&held);
    list = true;
    return constellation && *constellation && extend(Slicer(**constellation).flattened());
  }

  bool append(const pmt::pmt_t &value, int depth) {
    if (pmt::is_bool(value)) return extend<double>({pmt::to_bool(value) ? 1.0 : 0.0});
    if (pmt::is_uint64(value)) return extend<double>({static_cast<double>(pmt::to_uint64(value))});
    if (pmt::is_number(value)) return extend<std::complex<double>>({pmt::to_complex(value)});
    list = true;
    rows += depth == 1;
    if (pmt::is_u8vector(value)) return extend(pmt::u8vector_elements(value));
    if (pmt::is_s8vector(value)) return extend(pmt::s8vector_elements(value));
    if (pmt::is_s16vector(value)) return extend(pmt::s16vector_elements(value));
    if (pmt::is_s32vector(value)) return extend(pmt::s32vector_elements(value));
    if (pmt::is_f32vector(value)) return extend(pmt::f32vector_elements(value));
    if (pmt::is_f64vector(value)) return extend(pmt::f64vector_elements(value));
    if (pmt::is_c32vector(value)) return extend(pmt::c32vector_elements(value));
    if (pmt::is_c64vector(value)) return extend(pmt::c64vector_elements(value));
    if (depth > 1 || !(pmt::is_vector(value) || pmt::is_tuple(value))) return false;
    for (size_t i = 0; i < pmt::length(value); i++) {
      if (!append(pmt::is_vector(value) ? pmt::vector_ref(value, i) : pmt::tuple_ref(value, i), depth + 1)) return false;
    }
    return true;
  }
};

inline void put_entry(gocuda_values *entries, const std::string &port, const std::string &key, const pmt::pmt_t &value) {
  Numbers numbers(value, port);
  if (numbers.values.empty() && !numbers.list) numbers.values = {NAN};
  check(gocuda_values_put(entries, key.c_str(), numbers.pairs(), numbers.values.size(), numbers.list));
  const double rows[2] = {static_cast<double>(numbers.rows), 0};
  if (numbers.rows) check(gocuda_values_put(entries, (key + ".rows").c_str(), rows, 1, false));
}

inline void post_message(gocuda_block *block, const std::string &port, const pmt::pmt_t &message) {
  const Values entries{gocuda_values_new()};
  const auto put_pair = [&](const pmt::pmt_t &pair) {
    put_entry(entries.get(), port, pmt::write_string(pmt::car(pair)), pmt::cdr(pair));
  };
  const bool dictionary = pmt::is_dict(message), pair = !dictionary && pmt::is_pair(message);
  if (dictionary) {
    for (auto rest = pmt::dict_items(message); pmt::is_pair(rest); rest = pmt::cdr(rest)) put_pair(pmt::car(rest));
  } else if (pair) {
    put_pair(message);
  } else {
    put_entry(entries.get(), port, "", message);
  }
  gocuda_block_post(block, port.c_str(), entries.get(), pair);
}

}  // namespace gocuda
