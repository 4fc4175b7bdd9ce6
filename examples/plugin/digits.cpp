// Lets a grammar speak of the digits of a number.
#include <gramarye/plugin.hpp>

GRAMARYE_PLUGIN(digits, host) {
  const double option = host.number_option("base", 10);
  if (option < 2 || option > 36 || option != std::floor(option)) {
    throw std::invalid_argument("`base` must be a whole number from 2 to 36");
  }
  const auto base = static_cast<std::int64_t>(option);

  host.primitive("digit_sum", [base](std::int64_t n) {
    std::int64_t sum = 0;
    for (n = std::abs(n); n > 0; n /= base) sum += n % base;
    return sum;
  });
  host.primitive("last_digit", [base](std::int64_t n) { return std::abs(n) % base; });
  host.domain("all_digits", [base] {
    std::vector<std::int64_t> digits(base);
    for (std::int64_t digit = 0; digit < base; ++digit) digits[digit] = digit;
    return digits;
  });
}
