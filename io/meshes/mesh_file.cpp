#include "io/meshes/mesh_file.h"

#include "io/files/draft_file.h"
#include "io/files/read_file.h"
#include "io/meshes/polygons.h"

namespace physim {

TriangleMesh load_mesh(const std::filesystem::path& path) {
  const auto is = [own = lower_case_extension(path)](const char* extension) { return own == extension; };
  if (!is(".obj") && !is(".stl") && !is(".ply") && !is(".dae") && !is(".msh"))
    throw MeshError("a mesh file's name must end in .dae, .msh, .obj, .stl or .ply");
  std::string bytes;
  try {
    bytes = read_file(path, most_mesh_bytes);
  } catch (const ReadError& error) {
    throw MeshError(error.what());
  }
  if (is(".msh")) return triangulate(read_msh(bytes));
  if (bytes.starts_with("\ufeff")) bytes.erase(0, 3);
  if (bytes.empty()) throw MeshError("the file is empty");
  if (bytes.starts_with("version https://git-lfs")) throw MeshError("it is a Git LFS pointer; fetch the file itself");
  if (is(".dae")) return triangulate(read_collada(bytes));
  return triangulate(is(".obj") ? read_obj(std::move(bytes)) : is(".stl") ? read_stl(bytes) : read_ply(bytes));
}

std::shared_ptr<const TriangleMesh> MeshCache::load(const std::filesystem::path& path) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const TriangleMesh>& mesh = meshes_[path];
  if (!mesh) mesh = std::make_shared<const TriangleMesh>(load_mesh(path));
  return mesh;
}

}  // namespace physim
