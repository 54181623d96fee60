package api

// CatalogQuery selects a page of active versions.
type CatalogQuery struct {
	Show CatalogView
	// Search is as in a Query.
	Search string
	Sort   Sort
	// Agent has a person see the catalogue as that agent does.
	Agent string
	// After is the NextAfter of the page before.
	After string
	// Limit defaults to MaxCatalog and is at most MaxPage.
	Limit int
}

// CatalogView says which skills a search covers.
type CatalogView string

// The views. The empty one is ShowReceived.
const (
	ShowReceived  CatalogView = "received"
	ShowPublished CatalogView = "published"
	ShowAdded     CatalogView = "added"
	// ShowAll is what is received or published.
	ShowAll CatalogView = "all"
)

// Catalog is a page of the approved skills that match a search.
type Catalog struct {
	Skills []Listing `json:"skills"`
	// Total counts the matches on all pages.
	Total int `json:"total"`
	// NextAfter is the next page's after. It is empty on the last page.
	NextAfter string `json:"next_after,omitempty"`
}

// MaxCatalog is the most skills in one Catalog, unless the query sets a limit.
const MaxCatalog = 50

// Listing describes an active version, and nothing of any draft after it. A skill
// that has no such version for the caller has only its name and Install.
type Listing struct {
	Name        string   `json:"name"`
	Digest      string   `json:"digest"`
	Description string   `json:"description"`
	Ceiling     string   `json:"classification_ceiling,omitempty"`
	Category    string   `json:"category,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	// Install is empty unless the listing is an agent's.
	Install Install `json:"install,omitempty"`
}

// Install says why an agent gets a skill, or that it does not.
type Install string

// The first of these that holds is a skill's Install.
const (
	InstallOwn    Install = "own"
	InstallShared Install = "shared"
	InstallAdded  Install = "added"
	// InstallAvailable is a skill that the agent does not get until it adds it.
	InstallAvailable Install = "available"
)

// Publication says whether a skill is in the catalogue.
type Publication struct {
	Published bool `json:"published"`
	// Public also lists it in the public index, while its active version is PUBLIC.
	Public bool `json:"public,omitempty"`
}

// Choice adds a published skill to what an agent receives, or removes it.
type Choice struct {
	Added bool `json:"added"`
	// Agent is whom a person chooses for. An agent leaves it out.
	Agent string `json:"agent,omitempty"`
}

// TakenBackField marks the NotFound for a version that the server still has, and no
// longer gives to the agent that asks.
const TakenBackField = "taken_back"
