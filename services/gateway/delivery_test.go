package gateway

import (
	"testing"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestAgentsShareASkillButNotACeiling(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), testenv.Serve(t, testenv.Options{})
	s.Submit(s.Agent(), testenv.Skill("free", "", "Work."))
	d := testenv.Must(s.Owner().Show(ctx, "free", ""))(t).Version.Decide(api.Approve)
	d.Unconfined = true
	testenv.Must(s.Owner().Decide(ctx, "free", d))(t)
	testenv.Must(s.Owner().Share(ctx, "free", true))(t)
	agents := map[skill.Level]*client.Client{
		skill.Public:   client.New(s.URL, s.NewToken("low", api.Agent, skill.Public)),
		skill.Internal: client.New(s.URL, s.NewToken("high", api.Agent, skill.Internal)),
	}
	tags := map[skill.Level]string{}
	for ceiling, agent := range agents {
		delivery := testenv.Must(agent.Delivery(ctx, ""))(t)
		if tags[ceiling] = delivery.ETag; len(delivery.Grants) != 1 || delivery.Grants[0].Ceiling != ceiling {
			t.Errorf("an agent of the ceiling %s is granted %+v", ceiling, delivery.Grants)
		}
	}

	s.Activate("own", "Work.")
	s.Stop()
	s.Start()
	for ceiling, agent := range agents {
		if tag := testenv.Must(agent.Delivery(ctx, ""))(t).ETag; tag != tags[ceiling] {
			t.Errorf("another's skill and a restart moved the tag from %s to %s", tags[ceiling], tag)
		}
	}
}
