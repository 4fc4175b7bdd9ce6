include(${PROJECT_SOURCE_DIR}/cmake/EmbedPresets.cmake)
gramarye_embed_presets(${CMAKE_CURRENT_BINARY_DIR}/preset_texts.cpp)

gramarye_layer(study
  SOURCES advice.cpp cells.cpp curve.cpp data.cpp directives.cpp features.cpp folds.cpp groups.cpp
          infer.cpp inspect.cpp labels.cpp outputs.cpp predictions.cpp presets.cpp probes.cpp
          problem.cpp profile.cpp reshape.cpp rules.cpp runs.cpp stand_in.cpp table.cpp
          ${CMAKE_CURRENT_BINARY_DIR}/preset_texts.cpp
  USES grammar core semantics)
