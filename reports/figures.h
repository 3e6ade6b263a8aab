#pragma once

// The pictures of the HTML page, as inline SVG that page/report.css colours.

#include <string>

#include "reports/result.h"

namespace tensorcheck {

/// The grid of the map, and a strip for each other dimension. Empty if there is no map.
std::string error_map_figure(const Mismatch& mismatch, const std::string& title);

/// The histograms of base and head, on one logarithmic axis of error over bound.
std::string accuracy_figure(const std::string& op, const AccuracyChange& accuracy);

}  // namespace tensorcheck
