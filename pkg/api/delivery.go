package api

// Delivery is what an agent's skills folder should hold.
type Delivery struct {
	// ETag changes whenever the rest may have.
	ETag string `json:"etag"`
	// Active lists the approved versions that the caller receives.
	Active []Delivered `json:"active"`
	// Grants holds the grant of each of Active, in the same order.
	Grants []Grant `json:"grants"`
	// Withdrawn names the caller's skills that an owner has decided on and that
	// the caller does not receive, so that no copy may stay. It leaves out a
	// damaged skill, and one whose new files an owner has submitted since.
	Withdrawn []string `json:"withdrawn"`
}

// Delivered is one active version.
type Delivered struct {
	// Name is the full name. The installed folder has it without the scope.
	Name       string `json:"name"`
	Digest     string `json:"digest"`
	Unconfined bool   `json:"unconfined,omitempty"`
}
