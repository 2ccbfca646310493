package run

import "gocuda/engine/device"

// LeastDirect bytes of pinned memory are safely more than any queue or driver would copy with the CPU.
const LeastDirect = 4 * device.SmallUpload

// Retract forgets the bytes from an index on, so that they are sent again. Only the done of the Append that brought them may
// call it, since no kernel has been given them by then.
func (u *Upload) Retract(index int64) { u.stream.ring.held.Hi = index }
