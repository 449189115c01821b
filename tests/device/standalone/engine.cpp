#include "device/specimen.hpp"

PYBIND11_MODULE(engine, module) { domsweep::bind_training(module); }
