"""What the `chalkbook` command does: build, serve, problems, check and new."""
