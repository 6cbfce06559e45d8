"""What every feature may use: hashes, the store, worker processes, files and warnings."""
