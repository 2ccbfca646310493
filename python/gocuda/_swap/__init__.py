"""``gocuda.enable``: puts twins in place of the stock blocks of an unmodified program.

The registry pairs each twin with its stock class, and a proxy takes that class's name in every module. A call to the
proxy goes to the swapper, which makes the twin or else the stock block, and counts it for the report at exit.
That ranks the splits, and gives the reasons of their blocks. No twin's class is imported until one is needed.
"""
