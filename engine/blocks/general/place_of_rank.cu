DEVICE i16 place_of_rank(u64 rank, u32 ports, int output) { return (i16)(output ? ~(u32)rank % ports : ~(u32)rank / ports); }
