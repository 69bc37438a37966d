find_program(PYTEST pytest-3 REQUIRED)

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  string(REPLACE test_ programs. name ${name})
  add_test(NAME ${name} COMMAND ${PYTEST} -q -p no:cacheprovider ${script})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "TILEPOD=$<TARGET_FILE:tilepod_cli>;PYTHONDONTWRITEBYTECODE=1")
endforeach()
