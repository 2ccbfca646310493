package device

// Shared is a device on which other libraries of the process queue work of their own.
type Shared interface {
	// AwaitOthers waits for what has been queued on the default stream, or else on any.
	AwaitOthers(anyStream bool) error
}
