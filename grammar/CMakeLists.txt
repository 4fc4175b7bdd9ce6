gramarye_layer(grammar
  SOURCES analysis.cpp builder.cpp constants.cpp definition.cpp derive.cpp document.cpp error.cpp
          expand.cpp inference.cpp inlining.cpp instantiate.cpp lexer.cpp matcher.cpp names.cpp
          needs.cpp parser.cpp print.cpp prune.cpp sparse.cpp syntax.cpp typing.cpp unroll.cpp value.cpp
          variables.cpp workspace.cpp
  PRIVATE Boost::headers)
