// An equalizer and a header of another project's, each derived from one of stock's.
#include <gnuradio/digital/ofdm_equalizer_static.h>
#include <gnuradio/digital/packet_header_default.h>
#include <pybind11/pybind11.h>

#include <algorithm>

using namespace gr::digital;

struct Doubler : ofdm_equalizer_static {
  Doubler() : ofdm_equalizer_static(4) {}

  void equalize(gr_complex *frame, int symbols, const std::vector<gr_complex> &, const std::vector<gr::tag_t> &) override {
    for (int i = 0; i < 4 * symbols; i++) frame[i] *= 2;
  }
};

struct LengthOnly : packet_header_default {
  LengthOnly() : packet_header_default(3, "frame") {}

  bool header_formatter(long length, unsigned char *out, const std::vector<gr::tag_t> &) override {
    std::fill_n(out, 3, length);
    return true;
  }
};

PYBIND11_MODULE(own_classes, module) {
  module.def("equalizer", [] { return std::shared_ptr<ofdm_equalizer_base>(std::make_shared<Doubler>()); });
  module.def("header", [] { return std::shared_ptr<packet_header_default>(std::make_shared<LengthOnly>()); });
}
