covey_library(covey_client data plan engine cofactor fsql pool policy job bandit daemon import)
target_link_libraries(covey_client PUBLIC covey_common Boost::headers)

covey_program(covey-client program)
target_link_libraries(covey-client PRIVATE covey_client)
