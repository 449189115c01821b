#include "domsweep/store/record.hpp"

namespace domsweep::store {

std::string escape_name(std::string_view text) {
  std::string name;
  for (const char c : text) {
    const bool special = c == '%' || c == '/' || text == ".";
    name += special ? fmt::format("%{:02X}", c) : std::string(1, c);
  }
  return name;
}

}  // namespace domsweep::store
