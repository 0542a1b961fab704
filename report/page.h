#pragma once

#include <string>
#include <vector>

#include "report/results.h"

namespace farheap {

struct Figure {
  std::string name;
  std::string caption;
  std::string svg;
};

/// report.html: one file that loads nothing and runs no script.
std::string report_page(const std::string& title, const Results& results, const std::vector<Figure>& figures,
                        const std::vector<std::string>& notes);

}  // namespace farheap
