#pragma once

#include <string>
#include <string_view>

#include "domsweep/store/record.hpp"

/// Records as the bytes of an HDF5 file. The library only ever works in memory, where it meets no
/// lock, no full disk and no unchecked bytes.
namespace domsweep::store {

std::string to_image(const Record& record);
Record from_image(std::string_view image);

}  // namespace domsweep::store
