find_package(Iconv REQUIRED)

gramarye_layer(io
  USES study fitting reproduction
  PRIVATE Boost::headers Iconv::Iconv ZLIB::ZLIB gramarye::csv gramarye::xxhash
          nlohmann_json::nlohmann_json)
