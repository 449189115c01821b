#include "domsweep/text/decoder.hpp"

#include <unicode/unistr.h>

#include <array>
#include <utility>

#include <unicode/ucnv.h>
#include "domsweep/core/error.hpp"
#include "domsweep/core/wording.hpp"

namespace domsweep::text {
namespace {

/// Such a file is not text in any encoding, so advice about encodings would not help.
void refuse_binary(std::string_view first_bytes, std::string_view source) {
  constexpr std::array<std::array<std::string_view, 2>, 6> kinds{
      {{"\x1f\x8b", "gzip; end its name in .gz"},
       {"\xfd"
        "7zXZ",
        "xz; end its name in .xz"},
       {"\x28\xb5\x2f\xfd", "zstd; end its name in .zst"},
       {"PAR1\x15", "Parquet; end its name in .parquet"},
       {"PK\x03\x04", "zipped; unpack it or, if it is from Excel, end its name in .xlsx"},
       {"\xd0\xcf\x11\xe0", "an old Office file; save it as .xlsx or CSV"}}};
  for (const auto& [start, advice] : kinds) {
    if (first_bytes.starts_with(start))
      throw InputError("{}: this is not text, but {}", source, advice);
  }
}

}  // namespace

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
    throw InputError("{}: the encoding {} is unknown; try utf-8 or windows-1252", key_,
                     quote(encoding_));
}

void Decoder::decode(std::string_view bytes, bool last, std::string_view source,
                     std::string& text) {
  if (!converter_) {
    refuse_binary(bytes, source);
    open(bytes);
  }
  constexpr std::size_t held_over = 16;  // From a character that the previous chunk cut.
  std::u16string units((2 * bytes.size()) + held_over, u'\0');
  char16_t* written = units.data();
  const char* read = bytes.data();
  UErrorCode status = U_ZERO_ERROR;
  ucnv_toUnicode(converter_.get(), &written, written + units.size(), &read, read + bytes.size(),
                 nullptr, static_cast<UBool>(last), &status);
  units.resize(written - units.data());
  // Latin letters in UTF-16 pass for UTF-8, with a zero byte beside each.
  const bool lacks_mark = line_ == 1 && at_line_start_ && units.size() > 3 &&
                          ((units[0] == 0 && units[2] == 0) || (units[1] == 0 && units[3] == 0));
  if (lacks_mark) {
    throw InputError("{}: this looks like UTF-16; save it as UTF-8{}", source,
                     key_.empty() ? ""
                                  : fmt::format(", or set {} = \"utf-16{}\"", key_,
                                                units[0] == 0 ? "be" : "le"));
  }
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
