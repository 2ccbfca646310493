// Each element of an item has the item's flag.
DEVICE u8 burst_elements(u8 kept, int element) { return kept; }
