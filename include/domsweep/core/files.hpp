#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace domsweep {

namespace fs = std::filesystem;

/// A file that appears whole or not at all: written under a unique name, synced, then renamed.
/// Concurrent writers of one path need no lock, since the last rename wins.
class AtomicFile {
 public:
  explicit AtomicFile(fs::path destination);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void append(std::string_view bytes);

  /// The slow part of `commit`, for a caller that wants it done first.
  void sync();
  void commit();

  /// Where the bytes are until they are committed.
  const fs::path& temporary_path() const { return temporary_; }

 private:
  fs::path destination_;
  fs::path temporary_;
  int descriptor_ = -1;
};

void write_atomically(const fs::path& path, std::string_view bytes);

/// Commits a finished file that was written without AtomicFile.
void sync_and_rename(const fs::path& from, const fs::path& to);

/// Renames a file that is in our way and is not as we wrote it, and says so.
void set_aside(const fs::path& path);

/// Removes the temporary files that killed writers left in `directory` over an hour ago.
void remove_abandoned_files(const fs::path& directory);

/// `path` with a random ending, which no other process will pick.
fs::path unique_sibling(const fs::path& path, std::string_view ending);

/// A private temporary folder, removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

class MappedFile {
 public:
  explicit MappedFile(const fs::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return {static_cast<const char*>(address_), size_}; }

 private:
  void* address_ = nullptr;
  std::size_t size_ = 0;
};

std::string read_file(const fs::path& path);

}  // namespace domsweep
