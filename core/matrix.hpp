// The little linear algebra that error bars need, on matrices of a few hundred rows at most.
#pragma once

#include <span>
#include <vector>

namespace gramarye {

using Matrix = std::vector<std::vector<double>>;

double dot(std::span<const double> a, std::span<const double> b);
std::vector<double> apply_to(const Matrix& rows, std::span<const double> vector);

/// The upper triangle U for which a symmetric matrix is U'U. It has NaN unless the matrix is
/// positive definite.
Matrix cholesky(Matrix matrix);
/// The x for which U'U x is `vector`.
std::vector<double> solve_cholesky(const Matrix& upper, std::vector<double> vector);

}  // namespace gramarye
