#include "domsweep/data/sample.hpp"

#include "domsweep/core/json.hpp"
#include "domsweep/core/log.hpp"
#include "domsweep/core/random.hpp"
#include "domsweep/core/wording.hpp"
#include "domsweep/data/readers.hpp"

namespace domsweep::data {

std::size_t write_sample(const fs::path& source, const config::Domain& domain, std::size_t count,
                         const fs::path& destination) {
  constexpr std::size_t rows_between_reports = 1'000'000;
  std::vector<std::string> reservoir;
  Random random("sample");
  std::size_t seen = 0;
  read_rows(source, domain, [&](const RawRow& row) {
    if (row.verdict != Verdict::accepted) return;
    const std::size_t place = seen < count ? seen : random.below(seen + 1);
    if (++seen % rows_between_reports == 0)
      log::info("Sampling {}: {} so far", domain.name, count_of(seen, "row"));
    if (place >= count) return;
    reservoir.resize(std::min(seen, count));
    const bool is_mapped_by_code =
        !row.label_code.empty() && domain.label_map.contains(std::string(row.label_code));
    Json record{{"text", row.text}, {"label", is_mapped_by_code ? row.label_code : row.label}};
    if (row.second_text) record["text_pair"] = *row.second_text;
    reservoir[place] = record.dump() + '\n';
  });

  AtomicFile file(destination);
  for (const std::string& line : reservoir) file.append(line);
  file.commit();
  return seen;
}

}  // namespace domsweep::data
