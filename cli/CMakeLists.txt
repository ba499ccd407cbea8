covey_library(covey_cli session report sim bandit demo)
target_link_libraries(covey_cli PUBLIC covey_client covey_server)

covey_program(covey program)
target_link_libraries(covey PRIVATE covey_cli)
if(COVEY_STATIC_RPC)
  # Relocating those libraries would take a third of the start-up. The daemons, which face a network, stay relocatable.
  target_link_options(covey PRIVATE -no-pie)
endif()
