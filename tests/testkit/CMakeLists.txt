add_pytests(testkit)
