#include "core/matrix.hpp"

#include <cmath>
#include <numeric>

namespace gramarye {

double dot(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

std::vector<double> apply_to(const Matrix& rows, std::span<const double> vector) {
  std::vector<double> result(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) result[i] = dot(rows[i], vector);
  return result;
}

Matrix cholesky(Matrix matrix) {
  for (std::size_t k = 0; k < matrix.size(); ++k) {
    const double root = std::sqrt(matrix[k][k]);
    for (std::size_t j = 0; j < matrix.size(); ++j) matrix[k][j] = j < k ? 0 : matrix[k][j] / root;
    for (std::size_t i = k + 1; i < matrix.size(); ++i) {
      for (std::size_t j = i; j < matrix.size(); ++j) matrix[i][j] -= matrix[k][i] * matrix[k][j];
    }
  }
  return matrix;
}

std::vector<double> inverse_column(const Matrix& upper, std::size_t column) {
  std::vector<double> vector(upper.size());
  vector[column] = 1;
  for (std::size_t i = 0; i < vector.size(); ++i) {
    for (std::size_t k = 0; k < i; ++k) vector[i] -= upper[k][i] * vector[k];
    vector[i] /= upper[i][i];
  }
  for (std::size_t i = vector.size(); i-- > 0;) {
    for (std::size_t k = i + 1; k < vector.size(); ++k) vector[i] -= upper[i][k] * vector[k];
    vector[i] /= upper[i][i];
  }
  return vector;
}

}  // namespace gramarye
