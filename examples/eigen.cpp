/* Counts templates that know nothing of gflops: Eigen's, and one of our own.
 *
 *   c++ -O2 eigen.cpp $(pkg-config --cflags --libs gflops eigen3) && ./a.out
 */
#include <Eigen/Cholesky>
#include <gflops.h>

#include <iostream>

using Real = gflops_counted<double>;
using Matrix = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic>;
using Vector = Eigen::Matrix<Real, Eigen::Dynamic, 1>;

template <class T> T distance(const T *x, const T *y, int n)
{
    T sum = 0;
    for (int i = 0; i < n; i++)
        sum += (x[i] - y[i]) * (x[i] - y[i]);
    return std::sqrt(sum);
}

int main()
{
    const int n = 120;
    Matrix a = Matrix::Ones(n, n) + n * Matrix::Identity(n, n);
    Vector expected = Vector::Ones(n);
    Vector b = a * expected;

    Eigen::LLT<Matrix> factors;
    Vector x;
    Real error;
    gflops_counts factoring = COUNT_OPS(factors.compute(a));
    gflops_counts solving = COUNT_OPS(x = factors.solve(b));
    gflops_counts checking = COUNT_OPS(error = distance(x.data(), expected.data(), n));

    std::cout << "Cholesky: " << gflops_flop(&factoring) << " flop, about n^3/3 = " << n * n * n / 3
              << "\nsolving: " << gflops_flop(&solving) << " flop, about 2n^2 = " << 2 * n * n
              << "\nerror: " << error << std::endl;
    gflops_counts_print(stdout, &checking);
}
