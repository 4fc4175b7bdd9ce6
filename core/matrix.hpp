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
/// A column of the inverse of U'U.
std::vector<double> inverse_column(const Matrix& upper, std::size_t column);

}  // namespace gramarye
