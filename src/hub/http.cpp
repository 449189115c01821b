#include "http.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <exception>
#include <memory>
#include <thread>
#include <utility>

#include "domsweep/core/ascii.hpp"
#include "domsweep/core/environment.hpp"
#include "domsweep/core/error.hpp"
#include "domsweep/core/log.hpp"
#include "domsweep/core/stop.hpp"
#include "domsweep/core/wording.hpp"

namespace domsweep::hub {
namespace {

constexpr long connect_seconds = 20;
constexpr long stall_seconds = 300;
constexpr long max_redirects = 10;
constexpr int max_retries = 5;
constexpr std::chrono::seconds longest_wait = std::chrono::minutes(5);

Response response_of(CURL* curl) {
  long redirects = 0;
  curl_easy_getinfo(curl, CURLINFO_REDIRECT_COUNT, &redirects);
  Response response;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response.status);
  for (int hop = 0; hop <= redirects; ++hop) {
    for (curl_header* header = nullptr;
         (header = curl_easy_nextheader(curl, CURLH_HEADER, hop, header)) != nullptr;) {
      const std::string name = ascii_lower(header->name);
      // A redirect's own type is not the file's.
      if (hop == redirects || name != "content-type") response.headers[name] = header->value;
    }
  }
  if (response.headers.contains("retry-after")) {
    curl_off_t seconds = 0;  // The header may also be a date.
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
    response.retry_after = std::chrono::seconds(seconds);
  }
  return response;
}

struct Transfer {
  const Request& request;
  CURL* curl;
  bool in_body = false;
  std::exception_ptr failure;
  curl_off_t megabytes_shown = 0;

  static std::size_t receive(char* data, std::size_t /*unit*/, std::size_t size, Transfer* self) {
    try {
      if (!std::exchange(self->in_body, true) && self->request.on_headers)
        self->request.on_headers(response_of(self->curl));
      self->request.sink({data, size});
      return size;
    } catch (...) {
      self->failure = std::current_exception();
      return CURL_WRITEFUNC_ERROR;
    }
  }

  static int progress(Transfer* self, curl_off_t total, curl_off_t done, curl_off_t /*to_send*/,
                      curl_off_t /*sent*/) {
    constexpr curl_off_t megabyte = 1'000'000;
    if (total > 0 && done / megabyte > self->megabytes_shown) {
      self->megabytes_shown = done / megabyte;
      log::show_progress(
          static_cast<double>(done) / static_cast<double>(total),
          fmt::format("{}: {} of {} MB", self->request.title, done / megabyte, total / megabyte));
    }
    return stop_requested() ? 1 : 0;
  }
};

Response send_once(const Request& request) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(),
                                                                   curl_easy_cleanup);
  CURL* curl = handle.get();
  Transfer transfer{.request = request, .curl = curl};
  std::array<char, CURL_ERROR_SIZE> reason{};
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "domsweep");
  curl_easy_setopt(curl, CURLOPT_NOBODY, request.sink ? 0L : 1L);
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, max_redirects);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, connect_seconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, stall_seconds);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, reason.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, Transfer::receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, Transfer::progress);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> if_range(
      curl_slist_append(nullptr, ("If-Range: " + request.version).c_str()), curl_slist_free_all);
  if (request.from_byte > 0) {
    curl_easy_setopt(curl, CURLOPT_RANGE, fmt::format("{}-", request.from_byte).c_str());
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, if_range.get());
  }
  if (!request.token.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, request.token.c_str());
  }
  for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"}) {
    if (const auto bundle = environment_variable(variable)) {
      curl_easy_setopt(curl, CURLOPT_CAINFO, bundle->c_str());
    }
  }

  const CURLcode outcome = curl_easy_perform(curl);
  log::clear_progress();
  if (transfer.failure) std::rethrow_exception(transfer.failure);
  throw_if_stop_requested();
  if (outcome != CURLE_OK && outcome != CURLE_HTTP_RETURNED_ERROR) {
    throw InputError(
        "cannot download {}: {}. Try again, or run `domsweep fetch` where there is a network",
        request.title, reason.data());
  }
  return response_of(curl);
}

bool may_pass(long status) { return status == 408 || status == 429 || status / 100 == 5; }

void wait_unless_stopped(std::chrono::seconds time) {
  const auto end = std::chrono::steady_clock::now() + time;
  while (std::chrono::steady_clock::now() < end) {
    throw_if_stop_requested();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace

Response send(const Request& request) {
  for (int retries = 0;; ++retries) {
    Response response = send_once(request);
    if (!may_pass(response.status)) return response;
    const auto wait = response.retry_after.value_or(std::chrono::seconds(1 << retries));
    const std::string duration = format_duration(static_cast<double>(wait.count()));
    if (retries == max_retries || wait > longest_wait) {
      throw InputError("cannot download {}: the server answered {}. Try again {}", request.title,
                       response.status, wait > longest_wait ? "in " + duration : "later");
    }
    log::info("{}: the server answered {}; trying again in {}", request.title, response.status,
              duration);
    wait_unless_stopped(wait);
  }
}

}  // namespace domsweep::hub
