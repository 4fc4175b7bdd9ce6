// Learns a rule from four made-up objects, and predicts a fifth.
#include <iostream>

#include <gramarye/gramarye.hpp>

int main() try {
  using Texts = std::vector<std::string>;
  gramarye::Job job("infer");
  job.with("grammar", "rr_dnf").with("set", "b=4").with("seed", 7);
  job.with_table("data", {{"colour", Texts{"red", "red", "blue", "green", "red"}},
                          {"shape", Texts{"ball", "cube", "ball", "cube", "cone"}},
                          {"label", Texts{"yes", "yes", "no", "no", ""}}});
  const gramarye::Result result = job.run();
  std::cout << "best rule: " << result.rules().at(0).formula << '\n'
            << "red cone: " << result.predictions().at(4).label << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
