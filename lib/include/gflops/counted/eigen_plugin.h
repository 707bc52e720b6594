/* Private to <gflops/counted.h>. Eigen includes this inside Eigen::internal, where NumTraits cannot
 * be specialized, so it steps out and in again. */
/* clang-format off */
} // namespace internal
} // namespace Eigen

#include <gflops/counted/eigen.h>

namespace Eigen {
namespace internal {
