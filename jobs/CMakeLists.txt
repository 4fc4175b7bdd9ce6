include(${PROJECT_SOURCE_DIR}/cmake/EmbedPaperData.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/EmbedPresets.cmake)
gramarye_embed_paper_data(${CMAKE_CURRENT_BINARY_DIR}/file_texts.cpp)
gramarye_embed_presets(${CMAKE_CURRENT_BINARY_DIR}/preset_texts.cpp)

gramarye_layer(jobs
  SOURCES ${CMAKE_CURRENT_BINARY_DIR}/file_texts.cpp ${CMAKE_CURRENT_BINARY_DIR}/preset_texts.cpp
  USES semantics
  PRIVATE Boost::headers gramarye::nlopt gramarye::xxhash)
set_source_files_properties(reweighting/pool.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
