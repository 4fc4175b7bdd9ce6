// Keeps two runs from writing one file. A claim is a lock on one byte of the file's folder, chosen
// by the file's name. So it makes no file of its own, outlasts the file's being replaced, and ends
// with its process however that ends.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace gramarye {

class OutputClaim {
 public:
  /// Throws InputError if another claim holds the file. A stream needs no claim, and gets none.
  explicit OutputClaim(std::string name);
  ~OutputClaim();
  OutputClaim(const OutputClaim&) = delete;
  OutputClaim& operator=(const OutputClaim&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Whether the file has been written since it was claimed. Other programs heed no claim, and most
  /// network file systems keep a folder's locks to one machine.
  [[nodiscard]] bool written_since() const;

 private:
  std::string name_;
  int folder_ = -1;
  std::filesystem::path file_;
  std::optional<std::filesystem::file_time_type> written_;
};

}  // namespace gramarye
