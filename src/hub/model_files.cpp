#include "domsweep/hub/model_files.hpp"

#include <algorithm>
#include <fstream>
#include <functional>
#include <regex>
#include <set>

#include "checksum.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/json.hpp"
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

/// `listing` is the hub's description of a commit.
bool is_listed(const std::string& file, const Json& listing) {
  return std::ranges::any_of(listing.at("siblings"), [&](const Json& sibling) {
    return sibling.at("rfilename").get<std::string>() == file;
  });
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

ModelFiles ModelFiles::within(const std::string& folder) const {
  ModelFiles inner = *this;
  if (!folder.empty()) inner.folder_ += folder + '/';
  return inner;
}

std::optional<fs::path> ModelFiles::find(const std::string& name) const {
  const std::string file = folder_ + name;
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
    if (fs::exists(listing_of(commit)) &&
        !interpret_json_file(listing_of(commit), std::bind_front(is_listed, file)))
      return std::nullopt;
  }
  if (is_offline()) {
    throw InputError(
        "{} of {} is not in {}, and HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE forbids "
        "downloading it. Run `domsweep fetch` without them, where there is a network",
        file, name_, cache_root().string());
  }
  return download(file, commit);
}

fs::path ModelFiles::get(const std::string& file) const {
  if (auto path = find(file)) return *path;
  throw InputError("the model {} has no {}{}; check the name", name_, folder_, file);
}

ModelFiles::Weights ModelFiles::weights() const {
  if (const auto whole = find("model.safetensors")) return {*whole, {*whole}};
  const std::optional<fs::path> index = find("model.safetensors.index.json");
  if (!index) {
    throw InputError(
        "the model {} has no {}model.safetensors. If it has pytorch_model.bin, {}run this in that "
        "file's folder:\n  python -c \"import torch, safetensors.torch as s; s.save_file({{k: "
        "v.contiguous().clone() for k, v in torch.load('pytorch_model.bin', 'cpu', "
        "weights_only=True).items()}}, 'model.safetensors')\"",
        name_, folder_,
        cache_.empty()
            ? ""
            : fmt::format("get it with `hf download {} --local-dir model`, use ./model as its "
                          "name, and ",
                          name_));
  }
  const auto names = interpret_json_file(*index, [](const Json& json) {
    const Json& shard_of_tensor = json.at("weight_map");
    return std::set<std::string>(shard_of_tensor.begin(), shard_of_tensor.end());
  });
  Weights weights{*index};
  for (const std::string& name : names) weights.shards.push_back(get(name));
  return weights;
}

fs::path ModelFiles::listing_of(const std::string& commit) const {
  return cache_ / ".domsweep" / (commit + ".json");
}

/// A 404 that gives no reason may be a mirror's way, or a proxy's fault. The list of the model's
/// files tells which. It is kept apart from what transformers reads.
void ModelFiles::confirm_missing(const std::string& file, const std::string& commit) const {
  std::string listing;
  const Request request{.url = fmt::format("{}/api/models/{}/revision/{}", endpoint(), name_,
                                           commit.empty() ? "main" : commit),
                        .token = access_token(),
                        .title = "the list of the files of " + name_,
                        .sink = [&](std::string_view bytes) { listing += bytes; }};
  if (send(request).status != http_ok ||
      interpret_json(listing, request.url, std::bind_front(is_listed, file))) {
    throw InputError(
        "cannot download {} of {}: {} answered 404, but not that the model lacks the file. Check "
        "the name and try again, or name a folder that holds the model",
        file, name_, endpoint());
  }
  const std::string listed = interpret_json(
      listing, request.url, [&](const Json& json) { return hash_in(json.value("sha", commit)); });
  if (!listed.empty()) write_atomically(with_parents(listing_of(listed)), listing);
}

std::optional<fs::path> ModelFiles::download(const std::string& file,
                                             const std::string& commit) const {
  const Request request{.url = fmt::format("{}/{}/resolve/{}/{}", endpoint(), name_,
                                           commit.empty() ? "main" : commit, file),
                        .token = access_token(),
                        .title = fmt::format("{} of {}", file, name_)};
  const Response response = send(request);
  const std::string served = commit.empty() ? hash_in(response.header("x-repo-commit")) : commit;
  const std::string reason = response.header("x-error-code");
  if (response.status == http_not_found && reason == "EntryNotFound") {
    if (!served.empty()) write_atomically(with_parents(cache_ / ".no_exist" / served / file), "");
    return std::nullopt;
  }
  if (response.status == http_not_found && reason.empty()) {
    confirm_missing(file, commit);
    return std::nullopt;
  }
  if (reason == "RevisionNotFound" && !commit.empty()) {
    throw InputError("the hub no longer has the cached commit of {}; delete {} to get the latest",
                     name_, cache_.string());
  }
  require_ok(response, request);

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
