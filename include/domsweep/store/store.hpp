#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "domsweep/core/files.hpp"
#include "domsweep/store/record.hpp"

namespace domsweep::store {

inline constexpr int format_version = 1;

/// A directory of records, each a whole HDF5 file that is never changed in place. There are no
/// appends and no locks, because HDF5 has no journal and locks fail on network file systems.
///
/// A file starts with a 512-byte HDF5 user block, which other readers skip:
///
///     domsweep <XXH3-128, in hex, of the rest of the block and of the XXH3-128 of the body>
///     format <version>
///     name <the record's name>
///
/// So a damaged, foreign or renamed file is found out before HDF5 parses it, and counts as absent.
/// An intact file of a newer format is an InputError, and is left untouched.
class Store {
 public:
  explicit Store(fs::path directory) : directory_(std::move(directory)) {}

  fs::path path_of(const std::string& name) const { return directory_ / (name + ".h5"); }

  bool has(const std::string& name) const;
  std::optional<Record> find(const std::string& name) const;

  /// For a record that another rank has written, since NFS remembers for up to a minute that a file
  /// was missing. Throws Error if it still is after that long.
  void wait_for(const std::string& name, std::chrono::seconds limit) const;

  /// A file in the way that is not this record is renamed, and never overwritten.
  void write(const std::string& name, const Record& record) const;

  /// Only an intact record: any other file of that name is not ours to delete.
  void remove(const std::string& name) const;

  /// Of the files that are there, intact or not.
  std::vector<std::string> names_starting(std::string_view prefix) const;

 private:
  fs::path directory_;
};

}  // namespace domsweep::store
