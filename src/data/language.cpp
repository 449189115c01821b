#include "domsweep/data/language.hpp"

#include "domsweep/core/error.hpp"
#include "domsweep/data/every_row.hpp"
#include "domsweep/text/language.hpp"
#include "paths.hpp"

namespace domsweep::data {
namespace {

class LanguageVotes {
 public:
  void add(config::Domain domain) {
    constexpr std::size_t most_files = 20;
    domain.labels = config::Labels::ignored;
    try {
      const auto files = find_files(domain).files;
      for (std::size_t i = 0; i < files.size(); i += 1 + (files.size() / most_files)) {
        domain.paths = {files[i]};
        add_first_rows(domain);
      }
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): reading the data reports it.
    }
  }

  /// Keywords and titles are mostly unclear, and a few foreign names among them settle nothing.
  bool are_against_english() const { return other_ > english_ && 4 * other_ > all_; }

 private:
  void add_first_rows(const config::Domain& domain) {
    constexpr std::size_t rows_a_file = 1000;
    struct Enough {};
    try {
      for_every_row(domain, [&, rows = std::size_t{0}](const Row& row) mutable {
        if (++rows > rows_a_file) throw Enough();
        const text::Language language = text::guess_language(row.passage ? *row.passage : row.text);
        english_ += language == text::Language::english ? 1 : 0;
        other_ += language == text::Language::other ? 1 : 0;
        ++all_;
      });
    } catch (const Enough&) {
      return;  // The readers have no other way to stop.
    }
  }

  std::size_t english_ = 0;
  std::size_t other_ = 0;
  std::size_t all_ = 0;
};

}  // namespace

bool is_mostly_not_english(const config::Study& study) {
  LanguageVotes target;
  LanguageVotes sources;
  for (std::size_t index = 0; index < study.domains.size(); ++index)
    (index == study.select.target ? target : sources).add(study.domains[index]);
  return target.are_against_english() || sources.are_against_english();
}

}  // namespace domsweep::data
