add_pytests(programs "EXAMPLES=${PROJECT_BINARY_DIR}/examples")
