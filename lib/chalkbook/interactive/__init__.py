"""What runs in the reader's browser: labs, live cells and exercises."""
