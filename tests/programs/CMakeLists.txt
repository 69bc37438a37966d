add_pytests(programs)
