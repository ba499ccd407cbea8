add_executable(shop_window shop_window.cc)
covey_warnings(shop_window)
target_link_libraries(shop_window PRIVATE covey_proto)
