#include "settings.hpp"

#include <fstream>

#include "domsweep/core/ascii.hpp"
#include "domsweep/core/environment.hpp"

namespace domsweep::hub {
namespace {

fs::path home() {
  const fs::path user = environment_variable("HOME").value_or(".");
  const fs::path caches = environment_variable("XDG_CACHE_HOME").value_or(user / ".cache");
  return environment_variable("HF_HOME").value_or(caches / "huggingface");
}

bool is_on(const char* variable) {
  const std::string value = ascii_lower(environment_variable(variable).value_or(""));
  return value == "1" || value == "on" || value == "yes" || value == "true";
}

}  // namespace

fs::path cache_root() {
  return environment_variable("HF_HUB_CACHE")
      .value_or(environment_variable("HUGGINGFACE_HUB_CACHE").value_or(home() / "hub"));
}

std::string endpoint() {
  const std::string url = environment_variable("HF_ENDPOINT").value_or("https://huggingface.co");
  return url.substr(0, url.find_last_not_of('/') + 1);
}

bool is_offline() { return is_on("HF_HUB_OFFLINE") || is_on("TRANSFORMERS_OFFLINE"); }

std::string access_token() {
  std::string saved;
  std::ifstream(environment_variable("HF_TOKEN_PATH").value_or(home() / "token")) >> saved;
  return environment_variable("HF_TOKEN").value_or(saved);
}

}  // namespace domsweep::hub
