"""What the example programs share.

`cli` parses the command line, `recordings` finds out what a file holds, and `sources` opens it as stock blocks. `fm`,
`spectrum` and `wifi` are signal chains. Results leave through `sinks`, as audio, or `numpy_sink`, as arrays.
"""
