#include "domsweep/text/decoder.hpp"

#include <unicode/unistr.h>

#include <utility>

#include <unicode/ucnv.h>
#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"

namespace domsweep::text {

void Decoder::open(std::string_view first_bytes) {
  UErrorCode status = U_ZERO_ERROR;
  const std::string start(first_bytes.substr(0, 5));
  if (const char* marked =
          ucnv_detectUnicodeSignature(start.data(), std::ssize(start), nullptr, &status))
    encoding_ = marked;
  status = U_ZERO_ERROR;
  converter_.reset(ucnv_open(encoding_.c_str(), &status), ucnv_close);
  ucnv_setToUCallBack(converter_.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  if (U_FAILURE(status) != 0)
    throw InputError("{}: {} is unknown; try utf-8 or windows-1252", key_, quote(encoding_));
}

void Decoder::decode(std::string_view bytes, bool last, std::string_view source,
                     std::string& text) {
  if (!converter_) open(bytes);
  constexpr std::size_t held_over = 16;  // From a character that the previous chunk cut.
  std::u16string units((2 * bytes.size()) + held_over, u'\0');
  char16_t* written = units.data();
  const char* read = bytes.data();
  UErrorCode status = U_ZERO_ERROR;
  ucnv_toUnicode(converter_.get(), &written, written + units.size(), &read, read + bytes.size(),
                 nullptr, static_cast<UBool>(last), &status);
  units.resize(written - units.data());
  unify_line_ends(units);
  if (U_FAILURE(status) != 0) {
    throw InputError(
        "{}:{}: not valid {}; save it as UTF-8{}", source, line_, encoding_,
        key_.empty() ? "" : ", or set " + key_ + " to the file's own, such as \"windows-1252\"");
  }
  icu::UnicodeString::readOnlyAlias(units).toUTF8String(text);
}

void Decoder::unify_line_ends(std::u16string& units) {
  std::size_t kept = 0;
  for (const char16_t unit : units) {
    if (std::exchange(after_carriage_return_, unit == u'\r') && unit == u'\n') continue;
    // Files joined with cat have a byte-order mark on later lines too.
    if (unit == u'\uFEFF' && at_line_start_) continue;
    at_line_start_ = unit == u'\r' || unit == u'\n';
    line_ += at_line_start_ ? 1 : 0;
    units[kept++] = at_line_start_ ? u'\n' : unit;
  }
  units.resize(kept);
}

}  // namespace domsweep::text
