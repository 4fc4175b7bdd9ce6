include(Page.cmake)
gramarye_embed_page(${CMAKE_CURRENT_BINARY_DIR}/blank_page.cpp)

gramarye_layer(report
  SOURCES ${CMAKE_CURRENT_BINARY_DIR}/blank_page.cpp
  USES jobs)
