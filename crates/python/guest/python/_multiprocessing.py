"""Empty: `multiprocessing` runs on threads here, but insists on importing this."""
