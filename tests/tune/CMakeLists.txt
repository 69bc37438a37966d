add_pytests(tune)
