package api

// Query selects a page of skills. Empty fields select all.
type Query struct {
	Status   Status
	Agent    string
	Category string
	Tag      string
	// Search lists what the name, description, category or tags must hold: words or
	// their starts, "whole phrases" and #tags.
	Search string
	Sort   Sort
	// After is the Next of the page before.
	After string
	// Limit defaults to 100 and is at most MaxPage.
	Limit int
}

// Sort is the order of a list. The empty one is ByName.
type Sort string

// The orders. ByRelevance has whole words before the starts of words, and a match in
// the name before one elsewhere.
const (
	ByName      Sort = "name"
	ByNewest    Sort = "newest"
	ByRelevance Sort = "relevance"
)

// MaxPage is the most skills in one Page.
const MaxPage = 1000

// Page is part of a list of skills. Next is empty on the last page.
type Page struct {
	Skills []Summary `json:"skills"`
	Next   string    `json:"next,omitempty"`
}
