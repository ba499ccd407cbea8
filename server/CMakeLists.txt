covey_library(covey_server round solve analysis bandit service)
target_link_libraries(covey_server PUBLIC covey_common Boost::headers)

covey_program(covey-server program)
target_link_libraries(covey-server PRIVATE covey_server)
