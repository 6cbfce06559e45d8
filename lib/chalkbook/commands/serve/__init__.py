"""`chalkbook serve`: a web server, and a process beside it that rebuilds on every save."""
