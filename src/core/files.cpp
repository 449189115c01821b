#include "domsweep/core/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <random>
#include <system_error>
#include <utility>

#include "domsweep/core/error.hpp"
#include "domsweep/core/log.hpp"

namespace domsweep {
namespace {

constexpr std::string_view temporary_ending = ".domsweep-partial";

std::string describe(int error_number) { return std::generic_category().message(error_number); }

[[noreturn]] void fail_to_write(const fs::path& path) {
  const std::string reason = describe(errno);
  throw Error("cannot write {}: {}", path.string(), reason);
}

}  // namespace

fs::path unique_sibling(const fs::path& path, std::string_view ending) {
  std::random_device entropy;
  return fmt::format("{}.{:08x}{:08x}{}", path.string(), entropy(), entropy(), ending);
}

AtomicFile::AtomicFile(fs::path destination)
    : destination_(std::move(destination)),
      temporary_(unique_sibling(destination_, temporary_ending)),
      descriptor_(::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail_to_write(destination_);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  ::unlink(temporary_.c_str());
}

void AtomicFile::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_to_write(destination_);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void AtomicFile::sync() {
  if (descriptor_ < 0) return;
  if (::fsync(descriptor_) != 0 || ::close(std::exchange(descriptor_, -1)) != 0)
    fail_to_write(destination_);
}

void AtomicFile::commit() {
  sync();
  if (::rename(temporary_.c_str(), destination_.c_str()) != 0) fail_to_write(destination_);
}

void write_atomically(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.append(bytes);
  file.commit();
}

void sync_and_rename(const fs::path& from, const fs::path& to) {
  const int descriptor = ::open(from.c_str(), O_RDONLY | O_CLOEXEC);
  const bool synced = ::fsync(descriptor) == 0;
  ::close(descriptor);
  if (!synced || ::rename(from.c_str(), to.c_str()) != 0) fail_to_write(to);
}

void set_aside(const fs::path& path) {
  const fs::path aside = unique_sibling(path, ".set-aside");
  if (::rename(path.c_str(), aside.c_str()) == 0) {
    log::warn("{} was changed, damaged or not written by domsweep; it is kept as {}", path.string(),
              aside.filename().string());
  } else if (errno != ENOENT) {  // Unless another job was quicker.
    fail_to_write(aside);
  }
}

void remove_abandoned_files(const fs::path& directory) {
  const auto cutoff = fs::file_time_type::clock::now() - std::chrono::hours(1);
  std::error_code ignored;  // Another job may be tidying the same directory.
  for (const auto& entry : fs::directory_iterator(directory, ignored)) {
    if (entry.path().extension() == temporary_ending && entry.last_write_time(ignored) < cutoff) {
      fs::remove(entry.path(), ignored);
    }
  }
}

ScratchFolder::ScratchFolder() {
  std::string name = fs::temp_directory_path() / "domsweep-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), "cannot make " + name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

MappedFile::MappedFile(const fs::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status{};
  int failure = 0;
  if (descriptor < 0 || ::fstat(descriptor, &status) != 0) {
    failure = errno;
  } else if (S_ISDIR(status.st_mode)) {
    failure = EISDIR;
  } else if (status.st_size > 0) {
    size_ = status.st_size;
    address_ = ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (address_ == MAP_FAILED) failure = errno;
  }
  if (descriptor >= 0) ::close(descriptor);
  if (failure != 0) throw InputError("cannot read {}: {}", path.string(), describe(failure));
}

MappedFile::~MappedFile() {
  if (size_ > 0) ::munmap(address_, size_);
}

std::string read_file(const fs::path& path) { return std::string(MappedFile(path).bytes()); }

}  // namespace domsweep
