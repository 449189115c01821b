#include "domsweep/hub/download.hpp"

#include <fstream>

#include "checksum.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/log.hpp"
#include "http.hpp"

namespace domsweep::hub {
namespace {

void require_file(const Response& response, const Download& wanted) {
  const bool ok = response.status == http_ok || response.status == http_partial_content;
  if (ok && !response.header("content-type").starts_with("text/html")) return;
  throw InputError(
      "cannot download {}: the server answered {}. If it asks you to accept its terms, download "
      "the file in a browser and put it at {}",
      wanted.url, ok ? "with a web page" : std::to_string(response.status),
      wanted.destination.string());
}

/// The validator for If-Range: a strong ETag, or else Last-Modified. It may be empty.
std::string version_of(const Response& response) {
  const std::string etag = response.header("etag");
  return etag.empty() || etag.starts_with("W/") ? response.header("last-modified") : etag;
}

}  // namespace

void download(const Download& wanted) {
  const fs::path partial =
      wanted.destination.parent_path() / ".downloading" / wanted.destination.filename();
  const fs::path receipt = partial.string() + ".from";
  fs::create_directories(partial.parent_path());

  Request request{.url = wanted.url, .title = wanted.url};
  if (fs::exists(partial) && fs::exists(receipt) &&
      read_file(receipt).starts_with(wanted.url + '\n')) {
    request.version = read_file(receipt).substr(wanted.url.size() + 1);
    // One byte again, so that even a whole file leaves something to ask for.
    if (!request.version.empty())
      request.from_byte = std::max<std::size_t>(fs::file_size(partial), 1) - 1;
  }
  log::info("{} {}", request.from_byte > 0 ? "Resuming" : "Downloading", wanted.url);

  std::ofstream file;
  request.on_headers = [&](const Response& response) {
    require_file(response, wanted);
    file.open(partial, std::ios::binary | std::ios::app);
    fs::resize_file(partial, response.status == http_partial_content ? request.from_byte : 0);
    write_atomically(receipt, wanted.url + '\n' + version_of(response));
  };
  request.sink = [&](std::string_view bytes) {
    if (!(file << bytes << std::flush)) throw Error("cannot write {}", partial.string());
  };
  require_file(send(request), wanted);
  file.close();

  try {
    if (!wanted.sha256.empty() && !has_checksum(MappedFile(partial).bytes(), wanted.sha256)) {
      throw InputError("it does not match its sha256");
    }
    wanted.verify(partial);
  } catch (const InputError& error) {
    fs::remove(partial);
    throw InputError("the download of {} is damaged, and was dropped: {}", wanted.url,
                     error.what());
  }
  sync_and_rename(partial, wanted.destination);
  fs::remove(receipt);
}

}  // namespace domsweep::hub
