#include "domsweep/store/store.hpp"

#include <charconv>
#include <memory>
#include <thread>

#include "domsweep/core/error.hpp"
#include "domsweep/core/hash.hpp"
#include "domsweep/core/log.hpp"
#include "image.hpp"

namespace domsweep::store {
namespace {

constexpr std::size_t header_bytes = 512;
constexpr std::size_t checksum_line_bytes = std::string_view("domsweep \n").size() + 32;
constexpr std::string_view version_prefix = "format ";

std::string describe(const std::string& name) {
  std::string lines = fmt::format("{}{}\nname {}\n", version_prefix, format_version, name);
  lines.resize(header_bytes - checksum_line_bytes);
  return lines;
}

std::string checksum_line(std::string_view description, std::string_view body) {
  return fmt::format("domsweep {}\n", digest_of(description, digest_bytes(body)).hex());
}

/// Null unless the file is the whole record of that name.
std::unique_ptr<MappedFile> open_intact(const fs::path& path, const std::string& name) {
  if (!fs::is_regular_file(path)) return nullptr;
  auto file = std::make_unique<MappedFile>(path);
  const std::string_view bytes = file->bytes();
  if (bytes.size() < header_bytes) return nullptr;
  const std::string_view description = bytes.substr(0, header_bytes).substr(checksum_line_bytes);
  if (!bytes.starts_with(checksum_line(description, bytes.substr(header_bytes)))) return nullptr;

  int version = 0;
  std::from_chars(description.data() + version_prefix.size(),
                  description.data() + description.size(), version);
  if (version > format_version) {
    throw InputError(
        "{} has format {}, and this domsweep reads up to {}; upgrade, or choose "
        "another --out",
        path.string(), version, format_version);
  }
  return description == describe(name) ? std::move(file) : nullptr;
}

}  // namespace

bool Store::has(const std::string& name) const {
  return open_intact(path_of(name), name) != nullptr;
}

std::optional<Record> Store::find(const std::string& name) const {
  const auto file = open_intact(path_of(name), name);
  if (!file) return std::nullopt;
  return from_image(file->bytes().substr(header_bytes));
}

void Store::wait_for(const std::string& name, std::chrono::seconds limit) const {
  const fs::path path = path_of(name);
  const auto deadline = std::chrono::steady_clock::now() + limit;
  for (bool is_first_look = true; !fs::exists(path); is_first_look = false) {
    if (std::chrono::steady_clock::now() >= deadline) {
      throw Error(
          "{} was finished, but is missing; run the job again. All ranks must share the output "
          "folder",
          path.string());
    }
    if (is_first_look) log::info("Waiting for {} to appear", path.string());
    std::this_thread::sleep_for(std::chrono::milliseconds(is_first_look ? 10 : 500));
    const fs::directory_iterator makes_nfs_look_again(directory_);
  }
}

void Store::remove(const std::string& name) const {
  if (has(name)) fs::remove(path_of(name));
}

std::vector<std::string> Store::names_starting(std::string_view prefix) const {
  std::vector<std::string> names;
  if (!fs::is_directory(directory_)) return names;
  for (const auto& entry : fs::directory_iterator(directory_)) {
    const std::string name = entry.path().stem();
    if (entry.path().extension() == ".h5" && name.starts_with(prefix)) names.push_back(name);
  }
  return names;
}

void Store::write(const std::string& name, const Record& record) const {
  const fs::path path = path_of(name);
  const std::string body = to_image(record);
  const std::string description = describe(name);
  AtomicFile file(path);
  file.append(checksum_line(description, body) + description);
  file.append(body);

  if (fs::exists(path) && !has(name)) set_aside(path);
  file.commit();
}

}  // namespace domsweep::store
