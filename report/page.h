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

struct TitledTable {
  std::string title;
  std::vector<std::vector<std::string>> lines;  ///< The header first.
};

/// A page of the same kind for what is no run: an overview, notes, figures and further tables.
std::string table_page(const std::string& title, const std::vector<std::vector<std::string>>& overview,
                       const std::vector<std::string>& notes, const std::vector<Figure>& figures,
                       const std::vector<TitledTable>& tables);

}  // namespace farheap
