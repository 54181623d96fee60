package bus

import "github.com/skillbus/skillbus/pkg/api"

// The commands about runs. The body of Trigger is a key for the request.
var (
	TriggerCommand = Command[About[string], api.Run]{"skillbus.commands.trigger", "scheduler"}
	ClaimCommand   = Command[AboutRun[api.Claim], api.Run]{"skillbus.commands.claim", "scheduler"}
	FinishCommand  = Command[AboutRun[api.Ending], api.Run]{"skillbus.commands.finish", "scheduler"}
)

// AboutRun is a request that concerns one run of a skill.
type AboutRun[Body any] struct {
	Skill, Run string
	Body       Body
}
