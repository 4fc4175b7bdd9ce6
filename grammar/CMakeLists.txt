gramarye_layer(grammar
  SOURCES builder.cpp constants.cpp document.cpp error.cpp expand.cpp inference.cpp inlining.cpp
          instantiate.cpp lexer.cpp names.cpp parser.cpp print.cpp prune.cpp syntax.cpp typing.cpp
          value.cpp variables.cpp workspace.cpp
  PRIVATE Boost::headers)
