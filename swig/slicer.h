// Turns a stock constellation's rule for hard decisions into numbers.
//
// A constellation decides on the nearest point, or by a grid whose cells each hold a symbol. The grid is one of real and
// imaginary parts, or of angles. Stock does not expose its grids, so they are measured through decision_maker.
#pragma once

#include <gnuradio/digital/constellation.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <set>
#include <vector>

namespace gocuda {

class Slicer {
 public:
  std::vector<gr_complex> points;
  unsigned dimensionality;
  // An edge is the last float of a cell. The second coordinate of a polar grid only tells zero from other samples.
  std::vector<float> edges[2];
  std::vector<unsigned> cells;
  bool polar;
  // How many rotations, counting the whole turn, take the decided point along with the sample.
  unsigned symmetry = 1;

  explicit Slicer(gr::digital::constellation &rule)
      : points(rule.points()), dimensionality(rule.dimensionality()), polar(decides_by_angle(&rule)), rule_(rule) {
    for (const gr_complex point : points) extent_ = std::max(extent_, std::abs(Sample(point)));
    extent_ = extent_ > 0 ? std::min(extent_, 1e35) : 1;
    far_ = static_cast<float>(kFar * extent_);
    if (dimensionality != 1) return;
    if (polar) {
      measure_angles();
    } else if (!dynamic_cast<gr::digital::constellation_calcdist *>(&rule)) {
      measure_grid();
    }
    measure_symmetry();
  }

  // Returns all of it as one list, which slicer.go takes apart.
  std::vector<std::complex<double>> flattened() const {
    std::vector<std::complex<double>> all;
    const auto add = [&](const auto &list) {
      for (const auto number : list) all.emplace_back(number);
    };
    add(std::vector<size_t>{dimensionality, polar, symmetry, points.size(), edges[0].size(), edges[1].size(), cells.size()});
    add(points), add(edges[0]), add(edges[1]), add(cells);
    return all;
  }

 private:
  using Sample = std::complex<double>;
  using Floats = std::vector<float>;
  // The probes along each axis among the points, and how many times as far out as the points the last one lies.
  static constexpr size_t kProbes = 257, kFar = 1024;
  // A constellation of more points is taken to have no symmetry, since the search is quadratic.
  static constexpr size_t kMostSearched = 1024;

  static bool decides_by_angle(gr::digital::constellation *rule) {
    using namespace gr::digital;
    return dynamic_cast<constellation_psk *>(rule) || dynamic_cast<constellation_8psk *>(rule) ||
           dynamic_cast<constellation_8psk_natural *>(rule);
  }

  unsigned decide(Sample x) const {
    const gr_complex sample(x);
    return rule_.decision_maker(&sample);
  }

  void measure_angles() {
    const auto at = [&](double angle) { return decide(std::polar(1.0, angle)); };
    edges[0] = crossings(at, spread(M_PI, std::max(kProbes, 4 * points.size())));
    edges[1] = {0};
    for (const float angle : middles(edges[0], M_PI)) cells.insert(cells.end(), {decide(0), at(angle)});
  }

  // Finds the edges along each axis, by crossing every row and every column of the cells found so far.
  void measure_grid() {
    // The first lines pass through the points, and beside the axes, where ties are broken.
    Floats beside = spread(extent_, 8);
    beside.insert(beside.end(), {-far_, far_});
    for (Floats lines[2] = {beside, beside}; !lines[0].empty() || !lines[1].empty();) {
      for (const int axis : {0, 1}) {
        const size_t known = edges[axis].size();
        for (const float line : lines[axis]) cross(axis, line);
        lines[axis].clear();
        if (edges[axis].size() == known) continue;
        for (const float line : middles(edges[axis], far_)) lines[1 - axis].push_back(line);
      }
    }
    for (const float re : middles(edges[0], far_)) {
      for (const float im : middles(edges[1], far_)) cells.push_back(decide({re, im}));
    }
  }

  // Adds the edges on a line along an axis.
  void cross(int axis, float line) {
    Floats probes = spread(2 * extent_, kProbes);
    probes.insert(probes.end(), {-far_, far_});
    // With both of its sides among the probes, a known edge needs no bisection.
    for (const float edge : edges[axis]) probes.insert(probes.end(), {edge, std::nextafter(edge, INFINITY)});
    std::sort(probes.begin(), probes.end());
    const Floats found = crossings([&](double x) { return decide(axis ? Sample(line, x) : Sample(x, line)); }, probes);
    std::set<float> all(edges[axis].begin(), edges[axis].end());
    all.insert(found.begin(), found.end());
    edges[axis].assign(all.begin(), all.end());
  }

  // Tries each rotation on the points, and on samples just inside the corners of each cell.
  void measure_symmetry() {
    if (points.size() > kMostSearched) return;
    std::vector<Sample> probes(points.begin(), points.end());
    if (polar) {
      for (const double angle : flanks(edges[0], 1e-5)) probes.push_back(std::polar(1.0, angle));
    } else if (!cells.empty()) {
      std::vector<double> parts[2] = {flanks(edges[0], 1e-5 * extent_), flanks(edges[1], 1e-5 * extent_)};
      for (auto &part : parts) part.insert(part.end(), {-far_, far_});
      for (const double re : parts[0]) {
        for (const double im : parts[1]) probes.emplace_back(re, im);
      }
    }
    for (symmetry = std::max<size_t>(points.size(), 1); symmetry > 1; symmetry--) {
      const Sample turn = std::polar(1.0, 2 * M_PI / symmetry);
      const auto follows = [&](Sample x) {
        const unsigned from = decide(x), to = decide(x * turn);
        return std::max(from, to) < points.size() && std::abs(Sample(points[from]) * turn - Sample(points[to])) < 2e-6 * extent_;
      };
      if (std::all_of(probes.begin(), probes.end(), follows)) return;
    }
  }

  // Returns each float after which the decision changes, by bisection between sorted probes.
  template <class Decide>
  static Floats crossings(Decide at, const Floats &probes) {
    Floats found;
    for (size_t i = 1; i < probes.size(); i++) bisect(at, probes[i - 1], probes[i], found);
    return found;
  }

  template <class Decide>
  static void bisect(Decide at, float low, float high, Floats &found) {
    if (at(low) == at(high)) return;
    const float middle = (static_cast<double>(low) + high) / 2;
    if (middle == low || middle == high) return found.push_back(low);
    bisect(at, low, middle, found);
    bisect(at, middle, high, found);
  }

  // Returns a number inside each cell. A cell that is one float wide holds only its edge.
  static Floats middles(const Floats &edges, double end) {
    Floats inside;
    for (size_t i = 0; i <= edges.size(); i++) {
      const double low = i > 0 ? edges[i - 1] : -end, high = i < edges.size() ? edges[i] : end;
      const float middle = (low + high) / 2;
      inside.push_back(middle > low ? middle : high);
    }
    return inside;
  }

  static std::vector<double> flanks(const Floats &edges, double gap) {
    std::vector<double> both;
    for (const float edge : edges) both.insert(both.end(), {edge - gap, edge + gap});
    return both;
  }

  static Floats spread(double end, size_t count) {
    Floats even;
    for (size_t i = 0; i < count; i++) even.push_back(end * (2.0 * i / (count - 1) - 1));
    return even;
  }

  gr::digital::constellation &rule_;
  double extent_ = 0;
  float far_;
};

}  // namespace gocuda
