find_package(Iconv REQUIRED)

gramarye_layer(data
  USES grammar core
  PRIVATE Boost::headers Iconv::Iconv ZLIB::ZLIB gramarye::csv gramarye::xxhash)
