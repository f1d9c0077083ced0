// Debug info for the functions of a PTX file. It points into the source where the file has `.loc`, and otherwise at the
// file's own lines.
#pragma once

#include <llvm/IR/DIBuilder.h>

#include "frontend/ptx_file/declarations.hpp"

namespace gpubmc::frontend::ptx_file {

class Locations {
 public:
  Locations(const File& file, llvm::DIBuilder& builder);

  llvm::DIFile* own_file() const { return own_file_; }
  llvm::DISubprogram* subprogram(const Function& function);
  // One for each statement.
  std::vector<llvm::DILocation*> of_statements(const Function& function, llvm::DISubprogram& scope);

 private:
  struct Source {
    llvm::DIFile* file = nullptr;
    bool exists = false;
  };
  struct Frame {
    Source source;
    unsigned line = 0;
    unsigned column = 0;
  };

  Source find_source(const std::string& path);
  Frame frame_at(const Location::Position& position) const;
  std::vector<Frame> callers_in(llvm::StringRef comment);
  llvm::DILocation* locate(const Frame& frame, llvm::StringRef function, llvm::DILocation* caller,
                           llvm::DISubprogram& scope);
  llvm::DISubprogram* define(llvm::DIFile* file, llvm::StringRef symbol, unsigned line);
  llvm::StringRef string_at(const std::string& label) const;

  const File& file_;
  llvm::DIBuilder& builder_;
  llvm::DIFile* own_file_;
  std::map<std::string, Source> sources_;  // by the paths that the file gives
  std::map<std::pair<llvm::DIFile*, std::string>, llvm::DISubprogram*> inlined_;
};

}  // namespace gpubmc::frontend::ptx_file
