package bus

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// The commands about skills.
var (
	SubmitCommand = Command[Upload, api.Receipt]{"skillbus.commands.submit", "author"}
	RescanCommand = Command[string, api.Rescan]{"skillbus.commands.rescan", "scanner"}
	DecideCommand = Command[About[api.Decision], api.Outcome]{"skillbus.commands.decide", "approval"}
	ShareCommand  = Command[About[api.Sharing], api.Summary]{"skillbus.commands.share", "approval"}
	AssignCommand = Command[About[api.Assignment], api.Summary]{"skillbus.commands.assign", "approval"}

	PublishCommand = Command[About[api.Publication], api.Summary]{"skillbus.commands.publish", "approval"}
	ChooseCommand  = Command[About[api.Choice], api.Listing]{"skillbus.commands.choose", "approval"}

	// DismissCommand names a run by its ID.
	DismissCommand = Command[About[string], api.Summary]{"skillbus.commands.dismiss", "approval"}
	// EraseCommand names one version by its full digest.
	EraseCommand = Command[About[api.Erasure], struct{}]{"skillbus.commands.erase", "approval"}
	// ScanDecidedCommand names a digest, and is answered before the scan.
	ScanDecidedCommand = Command[About[string], struct{}]{"skillbus.commands.scan-decided", "scanner"}
)

// The commands about sources. A string is a scope, or for Keep a skill's name.
var (
	AddSourceCommand    = Command[NewSource, api.Source]{"skillbus.commands.add-source", "author"}
	PullSourceCommand   = Command[Pull, api.Source]{"skillbus.commands.pull-source", "author"}
	RemoveSourceCommand = Command[string, api.Source]{"skillbus.commands.remove-source", "author"}
	KeepCommand         = Command[string, api.Summary]{"skillbus.commands.keep", "approval"}
)

// PullTimeout is for the commands that wait for a repository to answer.
const PullTimeout = 30 * time.Second

// Pull asks for a look at a source now.
type Pull struct {
	Scope string
	// Retry says that a person asks, who may have mended what a commit failed on.
	Retry bool
}

// NewSource is a source to add.
type NewSource struct {
	Request api.SourceRequest
	// Local says that it came through a gateway that only its own machine can reach.
	Local bool
}

// About is a request that concerns one skill, or one run of it.
type About[Body any] struct {
	Skill string
	Run   string `json:",omitempty"`
	Body  Body
}

// MaxInline is the largest draft that travels inside an Upload.
const MaxInline = 1000 << 10

// Upload is a draft on its way to the author: inside the message or,
// if too large for that, staged by a sender who deletes it afterwards.
type Upload struct {
	Options api.SubmitOptions
	// JSON says that the bytes are a skill.Draft, and not a tar archive.
	JSON   bool
	Staged *Staged
	Inline []byte `json:"-"`
}

// Staged is an upload in the archives, and the key that it is encrypted with.
type Staged struct {
	events.Archive
	Key []byte
}

// MarshalBinary puts the draft after one line of JSON, to avoid base64.
func (u Upload) MarshalBinary() ([]byte, error) {
	line, err := json.Marshal(u)
	return bytes.Join([][]byte{line, u.Inline}, []byte("\n")), err
}

// UnmarshalBinary keeps a reference to data.
func (u *Upload) UnmarshalBinary(data []byte) error {
	line, inline, _ := bytes.Cut(data, []byte("\n"))
	u.Inline = inline
	return json.Unmarshal(line, u)
}

// The commands about runs. The body of Trigger is a key for the request.
var (
	TriggerCommand = Command[About[string], api.Run]{"skillbus.commands.trigger", "scheduler"}
	ClaimCommand   = Command[About[api.Claim], api.Run]{"skillbus.commands.claim", "scheduler"}
	FinishCommand  = Command[About[api.Ending], api.Run]{"skillbus.commands.finish", "scheduler"}
)
