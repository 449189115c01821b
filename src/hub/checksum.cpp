#include "checksum.hpp"

#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <array>
#include <memory>
#include <span>

namespace domsweep::hub {

bool has_checksum(std::string_view bytes, const std::string& checksum) {
  constexpr std::size_t sha1_digits = 40;
  const bool git = checksum.size() == sha1_digits;
  const std::string header = git ? fmt::format("blob {}{}", bytes.size(), '\0') : "";
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                        EVP_MD_CTX_free);
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  EVP_DigestInit(context.get(), git ? EVP_sha1() : EVP_sha256());
  EVP_DigestUpdate(context.get(), header.data(), header.size());
  EVP_DigestUpdate(context.get(), bytes.data(), bytes.size());
  EVP_DigestFinal(context.get(), digest.data(), &size);
  return fmt::format("{:02x}", fmt::join(std::span(digest).first(size), "")) == checksum;
}

}  // namespace domsweep::hub
