#pragma once

#include <map>
#include <string>

#include "domsweep/config/study.hpp"
#include "domsweep/store/store.hpp"
#include "jobs/outputs/reduction.hpp"

namespace domsweep::jobs {

inline constexpr const char* scaling_name = "scaling";

/// Every command that leaves results and a status in an output folder.
inline std::vector<std::string> job_names() {
  return {"select", "train", "grid", "search", "order", scaling_name};
}

/// A job's group of results.h5.
store::Record to_part(const config::Study& study, const Reduction& reduction);

using Parts = std::map<std::string, store::Record>;  ///< By job.
using Files = std::map<std::string, std::string>;    ///< Contents, by name.

/// The folder given by --out. docs/outputs.md describes what it holds.
class Output {
 public:
  explicit Output(fs::path folder) : folder_(std::move(folder)), store_(folder_ / "store") {}

  const fs::path& folder() const { return folder_; }
  const store::Store& store() const { return store_; }
  bool exists() const { return fs::is_directory(folder_ / "store"); }

  /// Throws InputError unless it exists.
  void require() const;

  /// For records that differ between equal runs, as timings do.
  store::Store logs() const { return store::Store(folder_ / "logs"); }

  fs::path csv_file(const std::string& job) const { return folder_ / (job + ".csv"); }
  fs::path log_file(const std::string& job) const { return folder_ / "logs" / (job + ".log"); }
  fs::path status_file(const std::string& job) const {
    return folder_ / "logs" / (job + ".status.json");
  }

  /// Makes the folders. Throws InputError if they cannot be written, or hold a newer format.
  void prepare() const;

  /// Writes the job's CSV files and its group of results.h5. Returns where to look, in words.
  std::string publish(const std::string& job, const config::Study& study,
                      const Reduction& reduction) const;

  /// What results.h5 holds, with any of these parts in place of the published one.
  store::Record gather(Parts newer = {}) const;

  /// What results.h5 holds now. Empty if there is none.
  store::Record published() const;

  /// The stored weights that the last runs of `select` and `train` used.
  std::vector<std::string> weights_in_use() const;

  /// Two jobs may end at once. So each writes again until no part has changed meanwhile, and
  /// whoever writes last has seen them all.
  void until_settled(const std::function<void()>& write) const;

  /// An existing file that we did not write, or that was edited, is set aside first.
  void write_file(const fs::path& name, std::string_view contents) const;

  /// Gets a file that someone has edited, and its contents.
  using Keeper = std::function<void(const fs::path&, std::string_view)>;

  /// For a file that people fill in. It stays in its place until `keep` has had it, so that neither
  /// a kill nor another run finds their work gone. With no contents, it is then removed.
  void replace_file(const fs::path& name, const std::optional<std::string>& contents,
                    const Keeper& keep) const;

  /// Also removes stale CSV, PDF and LaTeX files there, if we wrote them and they are unedited.
  void write_folder(const fs::path& name, const Files& files) const;

  /// Whether we wrote the file, and it is unedited.
  bool is_ours(const fs::path& file) const;

 private:
  void vouch_for(std::string_view contents) const;

  fs::path folder_;
  store::Store store_;
};

}  // namespace domsweep::jobs
