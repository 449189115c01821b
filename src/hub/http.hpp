#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace domsweep::hub {

inline constexpr long http_ok = 200;
inline constexpr long http_partial_content = 206;
inline constexpr long http_not_found = 404;

struct Response {
  long status = 0;
  std::optional<std::chrono::seconds> retry_after;

  /// By lower-case name, from the whole chain of redirects; a later one wins.
  std::map<std::string, std::string> headers;

  std::string header(const std::string& name) const {
    return headers.contains(name) ? headers.at(name) : "";
  }
};

struct Request {
  std::string url;
  std::string token;  ///< Sent to the URL's own host and port, and to none that it redirects to.
  std::string title;  ///< For the progress bar.

  /// Takes the body. Without it, only the headers are asked for.
  std::function<void(std::string_view)> sink;
  std::function<void(const Response&)> on_headers;  ///< Just before the body.

  /// Asks for the body from here on, if the server's file is still of that version.
  std::size_t from_byte = 0;
  std::string version;
};

/// Asks again, a few times, while the server says that it is busy or failing. Throws InputError if
/// it stays so, or if no whole answer comes. The sink never gets the body of an error.
Response send(const Request& request);

}  // namespace domsweep::hub
