#include "io/files/scratch_folder.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string>

#include "io/results/file_error.h"

namespace physim {

ScratchFolder::ScratchFolder(const std::filesystem::path& parent) {
  std::string name = (parent / "physim-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) {
    throw FileError(name, std::string("cannot make this scratch folder: ") + std::strerror(errno));
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace physim
