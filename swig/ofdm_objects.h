// Reads what stock's OFDM equalizers and packet headers were made with. Its Python bindings expose none of that.
#pragma once

#include <gnuradio/digital/ofdm_equalizer_simpledfe.h>
#include <gnuradio/digital/ofdm_equalizer_static.h>
#include <gnuradio/digital/packet_header_ofdm.h>
#include <pybind11/complex.h>
#include <pybind11/stl.h>

#include <typeinfo>
#include <vector>

namespace gocuda {

// An explicit instantiation may name a private member. It then defines member(Tag), which returns a pointer to that.
template <class Tag, auto pointer>
struct Expose {
  friend auto member(Tag) { return pointer; }
};

#define GOCUDA_EXPOSE(Tag, name) \
  struct Tag {};                 \
  auto member(Tag);              \
  template struct Expose<Tag, &gr::digital::ofdm_equalizer_simpledfe::name>

GOCUDA_EXPOSE(Decisions, d_constellation);
GOCUDA_EXPOSE(Alpha, d_alpha);
GOCUDA_EXPOSE(SoftOutput, d_enable_soft_output);
#undef GOCUDA_EXPOSE

// It derives from that class only to reach protected members.
struct OfdmEqualizer : gr::digital::ofdm_equalizer_1d_pilots {
  // Returns the hidden parameters of ofdm_frame_equalizer, and the constellation, or None for a class of a user's own.
  static pybind11::object read(gr::digital::ofdm_equalizer_base &equalizer) {
    using namespace pybind11::literals;
    const bool decides = typeid(equalizer) == typeid(gr::digital::ofdm_equalizer_simpledfe);
    if (!decides && typeid(equalizer) != typeid(gr::digital::ofdm_equalizer_static)) return pybind11::none();
    const auto &made = static_cast<gr::digital::ofdm_equalizer_1d_pilots &>(equalizer);
    const auto &occupied = made.*&OfdmEqualizer::d_occupied_carriers;
    const auto &is_pilot = made.*&OfdmEqualizer::d_pilot_carriers;
    // A carrier is unused, holds data, or holds a pilot. Only an occupied one counts as that.
    std::vector<int> roles;
    std::vector<gr_complex> pilots;
    for (size_t set = 0; set < std::max<size_t>(is_pilot.size(), 1); set++) {
      for (size_t k = 0; k < occupied.size(); k++) {
        const bool pilot = occupied[k] && set < is_pilot.size() && is_pilot[set][k];
        roles.push_back(occupied[k] + pilot);
        pilots.push_back(pilot ? (made.*&OfdmEqualizer::d_pilot_symbols)[set][k] : 0);
      }
    }
    const auto *feedback = decides ? static_cast<const gr::digital::ofdm_equalizer_simpledfe *>(&made) : nullptr;
    return pybind11::dict("fft_len"_a = equalizer.fft_len(), "roles"_a = roles, "pilots"_a = pilots,
                          "symbols_skipped"_a = made.*&OfdmEqualizer::d_symbols_skipped, "decides"_a = decides,
                          "soft"_a = decides && feedback->*member(SoftOutput{}), "alpha"_a = decides ? feedback->*member(Alpha{}) : 0,
                          "constellation"_a = decides ? feedback->*member(Decisions{}) : nullptr);
  }
};

// Likewise.
struct PacketHeader : gr::digital::packet_header_ofdm {
  static unsigned number(const packet_header_default &header) { return header.*&PacketHeader::d_header_number; }

  // Returns the hidden parameters of packet_headergenerator, or None for a class of a user's own.
  static pybind11::object read(packet_header_default &header) {
    using namespace pybind11::literals;
    std::vector<unsigned char> scrambling(std::max(header.header_len(), 0L));
    if (typeid(header) == typeid(packet_header_ofdm)) {
      scrambling = static_cast<packet_header_ofdm &>(header).*&PacketHeader::d_scramble_mask;
    } else if (typeid(header) != typeid(packet_header_default)) {
      return pybind11::none();
    }
    return pybind11::dict("header_scrambling"_a = scrambling, "header_bits"_a = header.*&PacketHeader::d_bits_per_byte,
                          "header_mask"_a = header.*&PacketHeader::d_mask, "number"_a = number(header));
  }
};

}  // namespace gocuda
