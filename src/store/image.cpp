#include "image.hpp"

#include <hdf5.h>

#include <functional>
#include <highfive/highfive.hpp>
#include <mutex>

namespace domsweep::store {
namespace {

namespace h5 = HighFive;

/// HDF5 wants a name even for a file in memory, and no file may have it.
constexpr const char* no_file = "/dev/null/image";
constexpr std::size_t growth_bytes = std::size_t{1} << 16;

template <class T>
T checked(T status) {
  if (status < 0) throw Error("HDF5 failed on a record in memory");
  return status;
}

struct InMemory {
  std::string_view image;

  void apply(hid_t list) const {
    checked(H5Pset_fapl_core(list, growth_bytes, false));
    if (image.empty()) return;
    // HDF5 copies the bytes.
    checked(H5Pset_file_image(list, const_cast<char*>(image.data()), image.size()));
  }
};

/// So that equal records are equal files.
struct NoTimestamps {
  static void apply(hid_t list) { checked(H5Pset_obj_track_times(list, false)); }
};

h5::File open(h5::File::AccessMode mode, std::string_view image = {}) {
  h5::FileAccessProps access;
  access.add(InMemory{image});
  return h5::File(no_file, mode, access);
}

struct Writer {
  h5::File& file;
  const std::string& name;
  const h5::DataSetCreateProps& options;

  void operator()(const Link& link) const { file.createExternalLink(name, link.file, "/"); }

  void operator()(const Matrix& matrix) const {
    file.createDataSet<float>(name, h5::DataSpace({matrix.rows(), matrix.columns}), options)
        .write_raw(matrix.values.data());
  }

  void operator()(const auto& value) const { file.createDataSet(name, value, options); }
};

template <class T>
Value scalar_or_vector(const h5::DataSet& dataset, std::size_t dimensions) {
  if (dimensions == 0) return dataset.read<T>();
  if (dataset.getElementCount() == 0) return std::vector<T>();  // HighFive fails on no strings.
  return dataset.read<std::vector<T>>();
}

Value read_value(const h5::DataSet& dataset) {
  const std::vector<std::size_t> shape = dataset.getDimensions();
  const h5::DataType type = dataset.getDataType();
  if (shape.size() == 2) {
    Matrix matrix{.columns = shape[1], .values = std::vector<float>(shape[0] * shape[1])};
    dataset.read_raw(matrix.values.data());
    return matrix;
  }
  if (type.getClass() == h5::DataTypeClass::String)
    return scalar_or_vector<std::string>(dataset, shape.size());
  if (type.getClass() == h5::DataTypeClass::Integer)
    return scalar_or_vector<std::int64_t>(dataset, shape.size());
  if (type.getSize() == sizeof(double)) return scalar_or_vector<double>(dataset, shape.size());
  return dataset.read<std::vector<float>>();
}

Link read_link(const h5::Group& group, const std::string& name) {
  H5L_info_t info;
  checked(H5Lget_info(group.getId(), name.c_str(), &info, H5P_DEFAULT));
  std::string packed(info.u.val_size, '\0');
  checked(H5Lget_val(group.getId(), name.c_str(), packed.data(), packed.size(), H5P_DEFAULT));
  const char* file = nullptr;
  checked(H5Lunpack_elink_val(packed.data(), packed.size(), nullptr, &file, nullptr));
  return {file};
}

void read_group(const h5::Group& group, const std::string& prefix, Record& record) {
  for (const std::string& name : group.listObjectNames()) {
    if (group.getLinkType(name) == h5::LinkType::External) {
      record[prefix + name] = read_link(group, name);
    } else if (group.getObjectType(name) == h5::ObjectType::Group) {
      read_group(group.getGroup(name), prefix + name + "/", record);
    } else {
      record[prefix + name] = read_value(group.getDataSet(name));
    }
  }
}

/// HDF5 is seldom built thread-safe.
std::mutex in_library;

}  // namespace

std::string to_image(const Record& record) {
  const std::scoped_lock lock(in_library);
  h5::File file = open(h5::File::Truncate);
  h5::DataSetCreateProps options;
  options.add(NoTimestamps{});
  for (const auto& [name, value] : record) std::visit(Writer{file, name, options}, value);
  file.flush();
  std::string image(checked(H5Fget_file_image(file.getId(), nullptr, 0)), '\0');
  checked(H5Fget_file_image(file.getId(), image.data(), image.size()));
  return image;
}

Record from_image(std::string_view image) {
  const std::scoped_lock lock(in_library);
  Record record;
  read_group(open(h5::File::ReadOnly, image).getGroup("/"), "", record);
  return record;
}

}  // namespace domsweep::store
