#include "domsweep/hub/model_files.hpp"

#include <array>
#include <fstream>
#include <memory>
#include <regex>
#include <span>

#include "checksum.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/log.hpp"
#include "domsweep/core/wording.hpp"
#include "http.hpp"
#include "settings.hpp"

namespace domsweep::hub {
namespace {

/// These all become parts of paths, so none may climb out of the cache.
bool is_plain_path(const std::string& name) {
  static const std::regex pattern(R"(\w[\w.-]*(/\w[\w.-]*)*)");
  return name.size() < 256 && std::regex_match(name, pattern);
}

std::string hash_in(const std::string& header) {
  static const std::regex pattern(R"re((?:W/)?"?([0-9a-f]{40}|[0-9a-f]{64})"?)re");
  std::smatch match;
  return header.size() < 256 && std::regex_match(header, match, pattern) ? match.str(1) : "";
}

void require_ok(const Response& response, const Request& request) {
  if (response.status == http_ok) return;
  throw InputError(
      "cannot download {}: the hub answered {}. Check the name; a private or gated "
      "model needs HF_TOKEN",
      request.title, response.status);
}

void download_blob(Request request, const fs::path& blob) {
  log::info("Downloading {}", request.title);
  AtomicFile file(blob);
  request.sink = [&](std::string_view bytes) { file.append(bytes); };
  require_ok(send(request), request);
  if (!has_checksum(MappedFile(file.temporary_path()).bytes(), blob.filename())) {
    throw InputError("the download of {} does not match its checksum; try again", request.title);
  }
  file.commit();
}

fs::path with_parents(const fs::path& file) {
  fs::create_directories(file.parent_path());
  return file;
}

fs::path cache_of(const std::string& id) {
  const fs::path full = cache_root() / ("models--" + std::regex_replace(id, std::regex("/"), "--"));
  // The original BERT models are also known, and cached, without their owner.
  const fs::path brief = cache_root() / ("models--" + id.substr(id.find('/') + 1));
  const bool use_brief = id.starts_with("google-bert/") && !fs::exists(full) && fs::exists(brief);
  return use_brief ? brief : full;
}

}  // namespace

ModelFiles::ModelFiles(std::string name) : name_(std::move(name)) {
  if (fs::path(name_).is_absolute()) {
    if (!fs::is_directory(name_)) throw InputError("{}: no such model folder", name_);
  } else if (is_plain_path(name_)) {
    cache_ = cache_of(name_);
  } else {
    throw InputError(
        "the model {} is neither a folder nor a hub id such as "
        "google-bert/bert-base-cased",
        quote(name_));
  }
}

std::optional<fs::path> ModelFiles::find(const std::string& file) const {
  if (!is_plain_path(file)) throw InputError("{} names the unusable file {}", name_, quote(file));
  if (cache_.empty()) {
    const fs::path path = fs::path(name_) / file;
    return fs::exists(path) ? std::optional(path) : std::nullopt;
  }
  std::string commit;
  std::ifstream(cache_ / "refs" / "main") >> commit;
  commit = hash_in(commit);
  if (!commit.empty()) {
    if (fs::exists(cache_ / "snapshots" / commit / file))
      return cache_ / "snapshots" / commit / file;
    if (fs::exists(cache_ / ".no_exist" / commit / file)) return std::nullopt;
  }
  if (is_offline()) {
    throw InputError(
        "{} of {} is not in {}, and HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE forbids "
        "downloading it",
        file, name_, cache_root().string());
  }
  return download(file, commit);
}

fs::path ModelFiles::get(const std::string& file) const {
  if (auto path = find(file)) return *path;
  throw InputError(
      "the model {} has no {}; check the name. A model needs config.json, "
      "tokenizer.json and model.safetensors",
      name_, file);
}

std::optional<fs::path> ModelFiles::download(const std::string& file,
                                             const std::string& commit) const {
  const Request request{.url = fmt::format("{}/{}/resolve/{}/{}", endpoint(), name_,
                                           commit.empty() ? "main" : commit, file),
                        .token = access_token(),
                        .title = fmt::format("{} of {}", file, name_)};
  const Response response = send(request);
  if (response.status == http_not_found) {
    if (!commit.empty()) write_atomically(with_parents(cache_ / ".no_exist" / commit / file), "");
    return std::nullopt;
  }
  require_ok(response, request);

  const std::string served = commit.empty() ? hash_in(response.header("x-repo-commit")) : commit;
  const std::string blob = hash_in(
      response.header(response.headers.contains("x-linked-etag") ? "x-linked-etag" : "etag"));
  if (served.empty() || blob.empty()) {
    throw InputError(
        "cannot download {}: the answer names no commit or checksum; is HF_ENDPOINT a "
        "model hub?",
        request.title);
  }
  const fs::path stored = cache_ / "blobs" / blob;
  remove_abandoned_files(stored.parent_path());
  if (!fs::exists(stored)) download_blob(request, with_parents(stored));

  fs::path link = cache_ / "snapshots" / served / file;
  const fs::path new_link = unique_sibling(with_parents(link), ".link");
  fs::create_symlink(stored.lexically_relative(link.parent_path()), new_link);
  fs::rename(new_link, link);
  if (commit.empty()) write_atomically(with_parents(cache_ / "refs" / "main"), served);
  return link;
}

}  // namespace domsweep::hub
