#pragma once

#include <string>

#include "report/plots/chart.h"

namespace farheap {

/// NAME.dat: a block for each series, in the units of the CSV files. Series and categories are named here and not in
/// the script, so that an edited script still labels new data rightly.
std::string gnuplot_data(const Chart& chart);
/// NAME.gp, which draws NAME.svg and NAME.pdf from NAME.dat in its own folder.
std::string gnuplot_script(const Chart& chart);

}  // namespace farheap
