#pragma once

#include "device/specimen.hpp"

namespace domsweep {

void bind_learning(py::module_& module);

}  // namespace domsweep
