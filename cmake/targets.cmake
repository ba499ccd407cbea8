# Fusing a*b+c would break the error-free transforms of double-double arithmetic.
add_compile_options(-ffp-contract=off -ffunction-sections -fdata-sections)
add_link_options(-Wl,--gc-sections)

function(covey_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-sign-compare -Wno-missing-field-initializers)
  # g++ 12 sees an overlap in every "literal" + std::string.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
  # And on ARM it notes each function whose calling convention was another before g++ 10.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-psabi>)
  if(COVEY_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# Adds the sources of the named subfolders to a target. In a unity build, each subfolder is one translation unit.
function(covey_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
  covey_warnings(${target})
endfunction()

function(covey_library target)
  add_library(${target} STATIC)
  covey_sources(${target} ${ARGN})
endfunction()

function(covey_program target)
  add_executable(${target})
  covey_sources(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  # Argument parsing is most of what these sources compile, and none of what they spend time on.
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  target_link_libraries(${target} PRIVATE CLI11::CLI11)
  if(COVEY_STATIC_RPC)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
  endif()
endfunction()
