#error "the driver puts its own headers ahead of those of a project"
