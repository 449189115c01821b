#include "document.hpp"
#include "section.hpp"

namespace domsweep::config {

std::vector<PythonMethod> load_python_methods(const Document& source,
                                              std::span<const std::string> overrides) {
  toml::table document = parse_document(source, overrides);
  Section section = Section(document, "", {}).section("methods", {});
  std::vector<PythonMethod> methods;
  for (const std::string& name : section.keys()) {
    PythonMethod& method = methods.emplace_back(name);
    std::string place;
    if (section.find(name)->is_table()) {
      Section table = section.section(name, {"function", "python"});
      place = table.value<std::string>("function", "");
      method.interpreter = table.optional<std::string>("python");
    } else {
      place = section.value<std::string>(name, "");
    }
    const std::size_t colon = place.rfind(':');
    if (colon == std::string::npos)
      section.fail(name, "expected a Python file and a function in it, as in \"mine.py:score\"");
    method.file = source.folder / place.substr(0, colon);
    method.function = place.substr(colon + 1);
  }
  return methods;
}

}  // namespace domsweep::config
