DEVICE u8 dvb_bbscrambler(u8 bit, u8 sequence) { return bit ^ sequence; }
