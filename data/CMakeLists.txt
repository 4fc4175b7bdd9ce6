find_package(Iconv REQUIRED)

gramarye_layer(data
  USES semantics
  PRIVATE Boost::headers Iconv::Iconv ZLIB::ZLIB gramarye::csv gramarye::xxhash)
