DEVICE Out burst_extractor(In count, i32 least) { return (i32)count >= least; }
