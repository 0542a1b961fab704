# Writes OUTPUT, a source file that holds the text of each file in FILES, which are relative to the current folder.
set(entries "")
foreach(path IN LISTS FILES)
  file(READ ${path} text)
  string(APPEND entries "      {\"${path}\", R\"preset(${text})preset\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"sim/config/presets.h\"

const std::vector<farheap::EmbeddedFile>& farheap::embedded_files() {
  static const std::vector<EmbeddedFile> files = {
${entries}  };
  return files;
}
")
