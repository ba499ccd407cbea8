covey_library(covey_client data plan engine cofactor fsql pool policy job bandit daemon import)
target_link_libraries(covey_client PUBLIC covey_common)

covey_program(covey-client program)
target_link_libraries(covey-client PRIVATE covey_client)
# Without this, g++ 12 leaves a loop scalar unless it knows its length.
target_compile_options(covey_client PRIVATE $<$<CONFIG:Release>:-ftree-vectorize>)
