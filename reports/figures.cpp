#include "reports/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "reports/markup.h"

namespace tensorcheck {
namespace {

constexpr int shades = 4;

/// The indices of a dimension that lie in one of its cells.
double indices_in(Int cell, Int size) {
  const Int cells = std::min(size, ErrorMap::most_cells);
  const auto first_of = [&](Int which) { return (which * size + cells - 1) / cells; };
  return static_cast<double>(first_of(cell + 1) - first_of(cell));
}

/// The wrong elements of each cell, as a shade from 0 for none to `shades` for the densest cell.
std::vector<int> shades_of(std::span<const Int> wrong, Int rows_size, Int columns_size) {
  const Int columns = std::min(columns_size, ErrorMap::most_cells);
  std::vector<double> density(wrong.size());
  for (Int i = 0; i < std::ssize(wrong); ++i) {
    density[i] = static_cast<double>(wrong[i]) /
                 (indices_in(i / columns, rows_size) * indices_in(i % columns, columns_size));
  }
  const double densest = std::ranges::max(density);
  std::vector<int> result;
  result.reserve(density.size());
  for (const double value : density)
    result.push_back(value == 0 ? 0 : static_cast<int>(std::ceil(shades * value / densest)));
  return result;
}

/// One path for each shade, with a stroke for each stretch of cells, so that a page of a thousand
/// maps has few elements.
std::string heat_map(std::span<const Int> wrong, Int rows_size, Int columns_size, bool is_strip) {
  if (wrong.empty()) return "";
  const Int columns = std::min(columns_size, ErrorMap::most_cells);
  const Int rows = std::ssize(wrong) / columns;
  const std::vector<int> shade = shades_of(wrong, rows_size, columns_size);
  std::array<std::string, shades + 1> strokes;
  for (Int begin = 0, end = 1; begin < std::ssize(shade); begin = end++) {
    while (end % columns != 0 && shade[end] == shade[begin]) ++end;
    strokes[shade[begin]] +=
        fmt::format("M{} {}.5h{}", begin % columns, begin / columns, end - begin);
  }
  std::string paths;
  for (int level = 1; level <= shades; ++level) {
    if (!strokes[level].empty())
      paths += fmt::format(R"(<path class="shade{}" d="{}"/>)", level, strokes[level]);
  }
  constexpr Int side = 240;
  const Int cell = std::min<Int>(side / std::max(rows, columns), 24);
  return fmt::format(
      R"(<span class="cells" style="--columns:{0};--rows:{1}"><svg width="{2}" height="{3}" )"
      R"(viewBox="0 0 {0} {1}" preserveAspectRatio="none" role="img" )"
      R"(aria-label="wrong elements">{4}</svg></span>)",
      columns, rows, is_strip ? std::min(side, columns * 24) : cell * columns,
      is_strip ? 10 : cell * rows, paths);
}

constexpr int plot_width = 300;
constexpr int plot_height = 80;
/// The axis runs from 2^-20 to 2^4, and its ends take what lies beyond.
constexpr Int first_bin = -20 * ErrorDistribution::bins_per_doubling;
constexpr Int final_bin = 4 * ErrorDistribution::bins_per_doubling;

double position_of(double bin) { return (bin - first_bin) * plot_width / (final_bin - first_bin); }

/// The share of the inexact elements in each bin of the axis.
std::vector<double> shares_of(const ErrorDistribution& errors) {
  std::vector<double> shares(final_bin - first_bin);
  const auto inexact = static_cast<double>(std::max<Int>(errors.count() - errors.without_error, 1));
  for (const auto& [bin, elements] : errors.bins) {
    shares[std::clamp(bin, first_bin + 1, final_bin) - first_bin - 1] +=
        static_cast<double>(elements) / inexact;
  }
  return shares;
}

/// The square root keeps a thin tail in sight.
std::string outline(const char* side, const std::vector<double>& shares, double tallest) {
  std::string steps = fmt::format("M0 {}", plot_height);
  for (Int i = 0; i < std::ssize(shares); ++i) {
    const double height = shares[i] == 0 ? 0 : std::sqrt(shares[i] / tallest) * (plot_height - 4);
    steps += fmt::format("V{:.1f}H{:.1f}", plot_height - height,
                         position_of(static_cast<double>(first_bin + i + 1)));
  }
  return fmt::format(R"(<path class="{}" d="{}V{}"/>)", side, steps, plot_height);
}

std::string exact_share(const ErrorDistribution& errors) {
  const auto elements = static_cast<double>(std::max<Int>(errors.count(), 1));
  return fmt::format("{}%", std::floor(100 * static_cast<double>(errors.without_error) / elements));
}

}  // namespace

std::string error_map_figure(const Mismatch& mismatch, const std::string& title) {
  const ErrorMap& map = mismatch.map;
  if (map.empty()) return "";
  std::string html = fmt::format(
      R"(<figure class="map"><figcaption><b>{}</b> {} {}, {} of {} wrong</figcaption>)", title,
      escaped(mismatch.tensor), fmt::join(map.shape, "×"), mismatch.wrong, mismatch.elements);
  if (!map.grid.empty()) {
    const Int rows = map.shape[map.row_dimension];
    const Int columns = map.shape[map.column_dimension];
    html += heat_map(map.grid, rows, columns, false);
    html += fmt::format("<small>↓ dimension {} ({}) &nbsp;→ dimension {} ({})</small>",
                        map.row_dimension, rows, map.column_dimension, columns);
  }
  for (Int d = 0; d < rank(map.shape); ++d) {
    const bool in_grid = !map.grid.empty() && (d == map.row_dimension || d == map.column_dimension);
    if (in_grid || (map.shape[d] == 1 && rank(map.shape) > 1)) continue;
    html += heat_map(map.profiles[d], 1, map.shape[d], true);
    html += fmt::format("<small>→ dimension {} ({})</small>", d, map.shape[d]);
  }
  return html + "</figure>";
}

std::string accuracy_figure(const std::string& op, const AccuracyChange& accuracy) {
  const std::vector<double> base = shares_of(accuracy.base);
  const std::vector<double> head = shares_of(accuracy.head);
  const double tallest = std::max(std::ranges::max(base), std::ranges::max(head));
  std::string axis;
  for (const auto& [error, label] :
       {std::pair{1e-5, "1e-5"}, {1e-3, "0.001"}, {0.1, "0.1"}, {1.0, "bound"}}) {
    axis +=
        fmt::format(R"(<path class="{0}" d="M{1:.1f} 0V{2}"/><text x="{1:.1f}" y="{3}">{4}</text>)",
                    error == 1 ? "limit" : "tick",
                    position_of(std::log2(error) * ErrorDistribution::bins_per_doubling),
                    plot_height, plot_height + 13, label);
  }
  return fmt::format(
      R"(<figure class="histogram" data-filtered><figcaption><b>{0}</b> )"
      R"(<span class="badge {1}">{1}</span> <small>exact: {2} → {3}</small></figcaption>)"
      R"(<svg viewBox="0 0 {4} {5}" role="img" aria-label="errors of base and head">)"
      "{6}{7}{8}</svg></figure>",
      escaped(op), name(accuracy.trend), exact_share(accuracy.base), exact_share(accuracy.head),
      plot_width, plot_height + 16, axis, outline("base", base, tallest),
      outline("head", head, tallest));
}

}  // namespace tensorcheck
