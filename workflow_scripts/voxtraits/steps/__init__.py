"""What rules call: read files, call the library, write files."""
