# What `cmake --install` installs, as three components, each of which CPack makes a Debian package.
include(GNUInstallDirs)

function(covey_install program component)
  install(TARGETS ${program} COMPONENT ${component})
  install(FILES deploy/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
          RENAME ${program} COMPONENT ${component})
  install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/${program} RENAME copyright COMPONENT ${component})

  set(page ${PROJECT_BINARY_DIR}/${program}.1.gz)
  add_custom_command(OUTPUT ${page} COMMAND ${program} --manual > ${program}.1 COMMAND gzip -9nf ${program}.1
                     DEPENDS ${program})
  add_custom_target(${program}-manual ALL DEPENDS ${page})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT ${component})
endfunction()

foreach(side client server)
  set(service covey-${side})
  string(TOUPPER ${side} SIDE)
  covey_install(${service} ${side})

  file(READ deploy/systemd/hardening.conf hardening)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS deploy/systemd/hardening.conf)
  configure_file(deploy/systemd/${service}.service ${side}-package/${service}.service @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${side}-package/${service}.service DESTINATION lib/systemd/system COMPONENT ${side})

  foreach(script postinst prerm)
    configure_file(deploy/debian/${script} ${side}-package/${script} @ONLY)
    list(APPEND CPACK_DEBIAN_${SIDE}_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/${side}-package/${script})
  endforeach()
  set(CPACK_DEBIAN_${SIDE}_PACKAGE_DEPENDS passwd)
endforeach()

install(TARGETS covey_extension LIBRARY DESTINATION lib/covey COMPONENT client)
install(FILES proto/covey/v1/application.proto DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/covey/v1 COMPONENT client)

covey_install(covey analyst)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT analyst)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT analyst)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Covey project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Regressions and bandits over databases that stay with their owners")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/package)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_CLIENT_DESCRIPTION "The daemon of a data owner, and a SQLite extension.")
set(CPACK_DEBIAN_SERVER_DESCRIPTION "The coordinator, which adds up owners' sums.")
set(CPACK_DEBIAN_ANALYST_DESCRIPTION "The analyst's command, and the manual.")
set(CPACK_DEBIAN_ANALYST_PACKAGE_NAME covey)
# `covey demo` and `covey sim` start the other two.
set(CPACK_DEBIAN_ANALYST_PACKAGE_DEPENDS "covey-client (= ${PROJECT_VERSION}), covey-server (= ${PROJECT_VERSION})")
include(CPack)
