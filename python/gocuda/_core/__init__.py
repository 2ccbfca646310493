"""Python's side of the engine. Arguments go to the native module, and values and reports come back; samples do not."""
