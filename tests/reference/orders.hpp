#pragma once

#include <pybind11/pybind11.h>

namespace domsweep {

/// Adds the small models, the tagger, and what `order` computes beside them.
void bind_orders(pybind11::module_& module);

}  // namespace domsweep
