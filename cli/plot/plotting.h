#pragma once

#include <string>
#include <vector>

namespace physim {

struct PlotRequest {
  std::vector<std::string> sources;  // results, or one folder
  std::string output;
  std::vector<std::string> panels, bodies, measures, over;
  bool force = false;
};

// Runs the Python in scripts/physim_plot, of which this program carries a copy. Returns the exit code.
int draw_plot(const PlotRequest& request);

}  // namespace physim
