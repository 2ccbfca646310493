// Reads stock's header formats, whose Python bindings do not expose their members.
#pragma once

#include <gnuradio/digital/header_format_counter.h>
#include <gnuradio/digital/header_format_ofdm.h>

#include <algorithm>
#include <optional>
#include <typeinfo>
#include <vector>

namespace gocuda {

// The hidden parameters of protocol_formatter_bb.
struct HeaderFormat {
  enum Layout { LENGTHS, COUNTER, CRC } layout;
  // The header's bytes, with zeros for the length, the number and the CRC.
  std::vector<uint8_t> constant;
  int number;
};

// These derive from stock's classes only to reach protected members.

struct CodedFormat : gr::digital::header_format_counter {
  // The access code goes first, less any leading bits that fill no byte.
  static HeaderFormat read(const header_format_default &made) {
    std::vector<uint8_t> bytes(made.header_nbytes());
    const size_t code_bytes = std::min<size_t>(made.*&CodedFormat::d_access_code_len / 8, 8);
    for (size_t i = 0; i < code_bytes; i++) bytes[i] = made.access_code() >> 8 * (code_bytes - 1 - i);
    const auto *counting = dynamic_cast<const header_format_counter *>(&made);
    if (!counting) return {HeaderFormat::LENGTHS, bytes, 0};
    const uint16_t bits_per_symbol = made.*&CodedFormat::d_bps;
    bytes.end()[-4] = bits_per_symbol >> 8, bytes.end()[-3] = bits_per_symbol;
    return {HeaderFormat::COUNTER, bytes, counting->*&CodedFormat::d_counter};
  }
};

struct CheckedFormat : gr::digital::header_format_ofdm {
  static HeaderFormat read(const header_format_crc &made, bool scrambles) {
    const auto *ofdm = dynamic_cast<const header_format_ofdm *>(&made);
    std::vector<uint8_t> bytes = ofdm && scrambles ? ofdm->*&CheckedFormat::d_scramble_mask : std::vector<uint8_t>();
    bytes.resize(made.header_nbytes());
    return {HeaderFormat::CRC, bytes, made.*&CheckedFormat::d_header_number};
  }
};

// Returns nothing for any class but stock's four. Some releases do not apply an OFDM format's scrambling.
inline std::optional<HeaderFormat> read_format(const gr::digital::header_format_base &made, bool scrambles) {
  using namespace gr::digital;
  const std::type_info &type = typeid(made);
  if (type == typeid(header_format_default) || type == typeid(header_format_counter))
    return CodedFormat::read(static_cast<const header_format_default &>(made));
  if (type == typeid(header_format_crc) || type == typeid(header_format_ofdm))
    return CheckedFormat::read(static_cast<const header_format_crc &>(made), scrambles);
  return std::nullopt;
}

}  // namespace gocuda
