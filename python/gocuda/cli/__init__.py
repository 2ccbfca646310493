"""The commands of ``gocuda``. Each has ``add_arguments(parser)``, and ``run(args)``, which returns the exit status."""
