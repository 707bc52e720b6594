/* Private to <gflops/counted.h>: what Eigen asks of a number. */
#ifndef GFLOPS_COUNTED_EIGEN_H
#define GFLOPS_COUNTED_EIGEN_H

namespace Eigen
{

/* NOLINTBEGIN(readability-redundant-declaration) */
template <class T> struct NumTraits;
template <class T> struct GenericNumTraits;
/* NOLINTEND(readability-redundant-declaration) */

template <class T> struct NumTraits<gflops_counted<T>> : GenericNumTraits<gflops_counted<T>> {
    enum {
        RequireInitialization = 0
    };

    static constexpr gflops_counted<T> dummy_precision()
    {
        return NumTraits<T>::dummy_precision();
    }

    /* The general one negates the highest, which would count. */
    static constexpr gflops_counted<T> lowest()
    {
        return std::numeric_limits<T>::lowest();
    }
};

} // namespace Eigen

#endif
