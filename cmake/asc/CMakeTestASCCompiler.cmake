# The compiler is part of this toolkit, so there is nothing to find out about it.
