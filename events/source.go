package events

// Repository says where a source's skills are. Its URL holds no credential.
type Repository struct {
	URL string `json:"url"`
	// Ref is a branch or a tag, or empty for the default branch.
	Ref string `json:"ref,omitempty"`
	// Path is the folder to search, or empty for the whole repository.
	Path string `json:"path,omitempty"`
}

// Describe gives the URL, with the ref and the path if there are any.
func (r Repository) Describe() string {
	text := r.URL
	if r.Ref != "" {
		text += ", ref " + r.Ref
	}
	if r.Path != "" {
		text += ", folder " + r.Path
	}
	return text
}

// SourceAdded makes a repository's skills drafts in a scope. For a scope that
// already has this repository, it replaces the other settings.
type SourceAdded struct {
	Scope string `json:"scope"`
	Repository
	// Agent is whom its new skills belong to.
	Agent string `json:"agent"`
	// Ceiling is the highest level that its drafts may have.
	Ceiling string `json:"ceiling"`
	// FollowSeconds is how long an update that asks for nothing new waits to be
	// approved by rule. Without it, every update waits for a person.
	FollowSeconds *int64 `json:"follow_seconds,omitempty"`
	By            string `json:"by"`
	// With is the owner whose FollowProposed this completes, if following needed two.
	With string `json:"with,omitempty"`
}

// SourceRemoved ends a source, and withdraws its waiting drafts. Its active
// skills stay.
type SourceRemoved struct {
	Scope string `json:"scope"`
	By    string `json:"by"`
}

// SourceFetched begins the pull of a commit. Its position names the pull. An
// event of an earlier pull that comes after it changes nothing.
type SourceFetched struct {
	Scope  string `json:"scope"`
	Commit string `json:"commit"`
}

// MaxSourceProblems is the most problems that one SourcePulled holds.
const MaxSourceProblems = 100

// SourcePulled says that every skill in a commit has been dealt with, and that
// the source works.
type SourcePulled struct {
	Scope  string `json:"scope"`
	Commit string `json:"commit"`
	// Skills counts the commit's skills, including those with a problem.
	Skills int `json:"skills"`
	// Problems are the first MaxSourceProblems of ProblemCount.
	Problems     []SourceProblem `json:"problems,omitempty"`
	ProblemCount int             `json:"problem_count,omitempty"`
}

// SourceProblem says why a skill's folder did not become a draft.
type SourceProblem struct {
	Path    string `json:"path"`
	Message string `json:"message"`
	// Refused says that the files are valid, and the server's limits stood in the way.
	Refused bool `json:"refused,omitempty"`
}

// SourceFailed says that a source cannot be pulled. That holds until the next
// SourceFetched or SourcePulled.
type SourceFailed struct {
	Scope string `json:"scope"`
	Error string `json:"error"`
}

// SourceStalled says that a source has come to need a person. It changes no skill, and
// is there so that each destination hears of that once.
type SourceStalled struct {
	Scope string `json:"scope"`
	// Error says why it cannot be pulled, if it cannot.
	Error string `json:"error,omitempty"`
	// Drafts were left to the rule, which will no longer approve them.
	Drafts []StalledDraft `json:"drafts,omitempty"`
}

// StalledDraft is a followed source's draft that now waits for a person.
type StalledDraft struct {
	Skill  string `json:"skill"`
	Digest string `json:"digest"`
}

// Origin is where a source found a version.
type Origin struct {
	Repository string `json:"repository"`
	Commit     string `json:"commit"`
	// Path is the skill's folder, or "." for the repository's root.
	Path string `json:"path"`
	// Pull is the position of the commit's SourceFetched.
	Pull uint64 `json:"pull,string"`
}

// DraftWithdrawn says that a source no longer has the waiting draft's files.
type DraftWithdrawn struct {
	Digest string `json:"digest" erase:"keep"`
	Commit string `json:"commit" erase:"keep"`
	Pull   uint64 `json:"pull,string"`
}

// SkillDeletedUpstream says that a source no longer has an active skill, which
// stays active until an owner revokes it. It also withdraws a waiting draft.
type SkillDeletedUpstream struct {
	// Digest is the active version's.
	Digest string `json:"digest" erase:"keep"`
	Commit string `json:"commit" erase:"keep"`
	Pull   uint64 `json:"pull,string"`
}

// SkillKept says that an owner wants a skill although its source deleted it.
type SkillKept struct {
	By string `json:"by" erase:"keep"`
}

// Name implements Data.
func (*SourceAdded) Name() string { return "SourceAdded" }

// Name implements Data.
func (*SourceRemoved) Name() string { return "SourceRemoved" }

// Name implements Data.
func (*SourceFetched) Name() string { return "SourceFetched" }

// Name implements Data.
func (*SourcePulled) Name() string { return "SourcePulled" }

// Name implements Data.
func (*SourceFailed) Name() string { return "SourceFailed" }

// Name implements Data.
func (*SourceStalled) Name() string { return "SourceStalled" }

// Name implements Data.
func (*DraftWithdrawn) Name() string { return "DraftWithdrawn" }

// Name implements Data.
func (*SkillDeletedUpstream) Name() string { return "SkillDeletedUpstream" }

// Name implements Data.
func (*SkillKept) Name() string { return "SkillKept" }
