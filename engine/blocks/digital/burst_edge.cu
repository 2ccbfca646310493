// Gives 1 where a flag rises, and with falls also where it falls.
DEVICE Out burst_edge(In before, In now, bool falls) { return now > before || (falls && now < before); }
