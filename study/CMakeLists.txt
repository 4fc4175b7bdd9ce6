include(${PROJECT_SOURCE_DIR}/cmake/EmbedPresets.cmake)
gramarye_embed_presets(${CMAKE_CURRENT_BINARY_DIR}/preset_texts.cpp)

gramarye_layer(study
  SOURCES ${CMAKE_CURRENT_BINARY_DIR}/preset_texts.cpp
  USES grammar core semantics
  PRIVATE Boost::headers)
