// Past each stated limit the program must refuse by name, within a cap on memory and processor time
// that a runaway would hit. The caps are loose: this is no measure of speed.
#include <filesystem>

#include "program.hpp"

namespace gramarye::test {
namespace {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;
#endif

/// The time allowed goes with the memory: 20 s for each gigabyte.
void check_refusal(const Words& words, const std::string& message, rlim_t megabytes = 1024) {
  const Program program(words);
  // Sanitizers reserve terabytes of addresses.
  if (!kSanitized) program.cap(RLIMIT_AS, megabytes << 20U);
  program.cap(RLIMIT_CPU, (kSanitized ? 10 : 1) * megabytes / 50);
  const Finished finished = program.wait();
  INFO(message);
  CHECK(finished.status == 2);
  CHECK_MESSAGE(contains(finished.err, message), finished.err.substr(0, 400));
}

/// The pattern `count` times, with `#` as the number of the copy and `$` as the next number.
std::string copies(const std::string& pattern, std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) {
    for (const char letter : pattern) {
      text += letter == '#' || letter == '$' ? std::to_string(i + (letter == '$' ? 1 : 0))
                                             : std::string(1, letter);
    }
  }
  return text;
}

TEST_CASE("limits of a grammar are refusals under a cap") {
  const Scratch scratch;
  for (int i = 0; i < 40; ++i) {
    scratch.write(std::to_string(i), "include \"" + std::to_string(i + 1) + "\";");
  }
  scratch.write("empty", "");
  const std::string data = scratch.write("d.csv", "n,label\n1,1\n2,0\n");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {std::string(2'000'001, ' '), "longer than 2000000 bytes"},
      {"S -> " + std::string(201, 'a') + ";", "longer than 200 bytes"},
      {"include \"g.gram\";", "includes itself"},
      {"include \"0\";", "more than 32 levels of includes"},
      {copies("include \"empty\";", 1001), "more than 1000 includes"},
      {copies("use p#;", 1001), "more than 1000 plugins"},
      {"S -> " + std::string(100'000, '('), "nested more than 256"},
      {"S -> true for a in [1]" + copies(", a# in [1]", 300) + ";", "256"},
      {"def f(a) = f(a); S -> f(true);", "calls itself"},
      {copies("def f#(a) = f$(a);", 600) + "def f600(a) = a; S -> f0(true);", "more than 512"},
      {"S -> x.n == i for i in 1..1000000000000;", "more than 1000000"},
      {"S -> F[0]; F[d] -> F[[d, d]];", "lists are nested more than 8"},
      {"S -> F[0]; F[d] -> F[d + 1];", "more than 50000 nonterminals"},
      {"S -> true for a in 1..500, b in 1..500;", "more than 200000 productions"},
      {copies("def f#(a) = f$(a + a);", 40) + "def f40(a) = a; S -> f0(x.n) > 0;",
       "more than 200000 terms"},
      {"S -> x.n" + copies(" + a + b", 9) + " > 0 for a in 1..440, b in 1..440;",
       "more than 2500000 terms"},
      {"S -> true for a in 1..100000, b in 1..100000 if b < 0;", "more than 20000000 steps"}};
  for (const auto& [text, message] : cases) {
    check_refusal({"check", scratch.write("g.gram", text), data}, message);
  }
  check_refusal({"check", "/dev/zero", data}, "over the limit of 16 MB");
  check_refusal({"score", scratch.write("g.gram", "S -> S and S | x.n == 1;"), data,
                 "x.n == 1" + copies(" and x.n == 1", 5000)},
                "10000000 steps");
}

/// `row` is a pattern for `copies`.
void check_run_refusal(const std::string& grammar, std::size_t rows, const std::string& message,
                       const std::string& row = "#,1\n", rlim_t megabytes = 1024) {
  const Scratch scratch;
  check_refusal({"infer", scratch.write("g.gram", grammar),
                 scratch.write("d.csv", "n,label\n" + copies(row, rows)), "--threads", "1"},
                message, megabytes);
}

TEST_CASE("limits of evaluation are refusals under a cap") {
  check_run_refusal("S -> exists a in objects: exists b in objects: a.n + b.n < x.n;", 300,
                    "the limit is 128 MB");
  check_run_refusal(
      "S -> exists a in objects: N" + copies(" * N", 70) + " < 0; N -> a.n + x.n | -N;", 1000,
      "more than 512 MB");
  check_run_refusal("S -> exists a in objects: (a.n + x.n) % k == 0 for k in 2..30000;", 1000,
                    "operations; the limit is");
  check_run_refusal("likelihood exact_match; S -> x.n | S + 1;", 5000, "too many classes", "#,#\n");
  check_run_refusal("likelihood exact_match; S -> x.n;", 10'001, "the limit is 10000 classes",
                    "#,#\n");
}

// Only filling the memory that they allow can reach these, so they run with --no-skip alone.
TEST_CASE("limits of gigabytes are refusals under a cap" * doctest::skip()) {
  check_run_refusal("S -> exists a in objects: N < 0; N -> a.n + x.n + k for k in 1..40 | -N;",
                    3000, "more than 1 GB", "#,1\n", 2048);
  check_run_refusal("S -> exists a in objects: length(concat(a.n, x.n)) < 0;", 1200,
                    "text and lists that one rule makes", std::string(500, 'a') + "#,1\n", 3072);
  const Scratch scratch;
  std::ofstream table(scratch.path("d.csv"));
  table << copies("c#,", 9999) << "label\n";
  const std::string row = copies("0,", 9999) + "0\n";
  for (int i = 0; i <= 50'000; ++i) table << row;
  table.close();
  check_refusal({"check", "rr_dnf", scratch.path("d.csv")}, "limit of 500000000 cells", 4096);
}

TEST_CASE("limits of a table and of a saved run are refusals under a cap") {
  const Scratch scratch;
  const auto refuses = [&](const std::string& table, const std::string& message, Words more = {}) {
    more.insert(more.begin(), {"check", "rr_dnf", scratch.write("d.csv", table)});
    check_refusal(more, message);
  };
  refuses(std::string((std::size_t{17} << 20U), 'a'), "this line is over the limit of 16 MB");
  refuses("a,b\n\"" + copies(std::string(1023, 'a') + "\n", 17'000), "never closed");
  refuses(copies("c#,", 20'000) + "label\n", "the limit is 20000");
  refuses("a\n" + std::string(1001, 'a') + "\n", "at most 1000 characters", {"--split", "a"});
  refuses("a,label\n" + copies("1,c#\n", 101), "the limit is 100 classes");

  const std::string huge = scratch.write("huge", "");
  std::filesystem::resize_file(huge, (std::size_t{2048} << 20U) + 1);
  check_refusal({"check", "rr_dnf", huge}, "over the limit of 2048 MB");
  check_refusal({"export", huge}, "over the limit of 2048 MB");
  check_refusal({"export", scratch.write("deep", "{\"a\":" + std::string(1'000'000, '['))},
                "is not a saved run");
}

}  // namespace
}  // namespace gramarye::test
