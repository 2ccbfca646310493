title: gr-gocuda
version: 0.1.0
brief: GPU blocks that stand in for GNU Radio's own, and fuse with their neighbours
tags: [sdr, gpu, cuda, dsp]
author: [The gr-gocuda contributors]
copyright_owner: [The gr-gocuda contributors]
license: GPL-3.0-or-later
gr_supported_version: ["3.10"]
description: |-
  Each block has the name, arguments and samples of a stock block. Neighbouring blocks keep their samples on the
  device and fuse into one kernel at run time. Without a GPU the same kernels run on the CPU.
