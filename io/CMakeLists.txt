find_package(Iconv REQUIRED)

gramarye_layer(io
  SOURCES files.cpp grammar_files.cpp grid.cpp json.cpp layout.cpp read_table.cpp records.cpp
          text_inspect.cpp text_parts.cpp text_runs.cpp
  USES study
  PRIVATE Boost::headers Iconv::Iconv gramarye::csv nlohmann_json::nlohmann_json)
