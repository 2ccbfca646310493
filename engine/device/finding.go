package device

// Finding is one thing that a back end needs.
type Finding struct {
	Name string `json:"name"`
	// Detail is what was found, or why nothing was.
	Detail string `json:"detail"`
	// Remedy is empty if all is well.
	Remedy string `json:"remedy"`
}

// Found returns the finding of a search that gave a detail or an error.
func Found(name, detail string, err error, remedy string) Finding {
	if err != nil {
		return Finding{name, err.Error(), remedy}
	}
	return Finding{Name: name, Detail: detail}
}
