#include "core/forces/gravitation_kernel.h"

namespace physim {

RowTotals<double> attract_row_avx2(const PointMasses<double>& points, std::size_t i,
                                   const ForceArrays<double>& forces) {
  return attract_row<Lanes4>(points, i, forces);
}

}  // namespace physim
