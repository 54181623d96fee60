package lifecycle_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// reviewed is one skill of highAgent's, whose versions go by their content.
type reviewed struct {
	*memoryLog
	t *testing.T
}

func jobDigest(content string) string { return draftOf("job", content, skill.Public).Digest }

func (j reviewed) must(data events.Data, err error) {
	j.t.Helper()
	if _, err := j.on("job")(data, err); err != nil {
		j.t.Fatal(err)
	}
}

// draft submits a version, in which the scanner sees these hosts.
func (j reviewed) draft(content string, hosts ...string) {
	j.t.Helper()
	j.must(j.submit(highAgent, draftOf("job", content, skill.Public)))
	scan := scanOf(jobDigest(content), "rules")
	for _, host := range hosts {
		scan.Usage.Hosts = append(scan.Usage.Hosts, events.Use{Name: host})
	}
	j.add("job", &scan)
}

func (j reviewed) decide(verb api.Verb, content string) {
	j.t.Helper()
	v := j.show(content).Version
	d := v.Decide(verb)
	d.Rollback, d.Reason = v.NeedsRollback(), "No."
	j.must(j.Decide(theOwner, "job", d))
}

func (j reviewed) show(content string) api.Detail {
	j.t.Helper()
	detail, _, err := j.Show(theOwner, "job", jobDigest(content), j.now)
	if err != nil {
		j.t.Fatal(err)
	}
	return detail
}

func (j reviewed) approveInBulk(content string) (api.Decision, error) {
	return j.bulkApproval("job", j.show(content).Version, false)
}

func TestWhatAnOwnerBackedOutOfIsNoBaseline(t *testing.T) {
	j := reviewed{newMemoryLog(), t}
	j.draft("one")
	j.decide(api.Approve, "one")
	j.draft("two", "backed-out.example")
	j.decide(api.Approve, "two")
	j.decide(api.Approve, "one")

	j.draft("three", "backed-out.example")
	if d := j.show("three"); d.Baseline != jobDigest("one") || d.News == nil {
		t.Errorf("after the rollback, the baseline is %q and the news %+v", d.Baseline, d.News)
	}
	j.decide(api.Revoke, "one")
	if d := j.show("three"); d.Baseline != "" {
		t.Errorf("after the revocation, the baseline is %q", d.Baseline)
	}
	if _, err := j.approveInBulk("three"); api.CodeOf(err) != api.Conflict {
		t.Errorf("approving it unopened gave %v", err)
	}
}

func TestANewFactIsNew(t *testing.T) {
	fact := []events.Use{{Name: "x"}}
	for name, c := range map[string]struct {
		usage events.Usage
		want  api.News
	}{
		"a recipient":  {events.Usage{Recipients: fact}, api.News{RecipientsSeen: []string{"x"}}},
		"private data": {events.Usage{PrivateData: fact}, api.News{PrivateDataSeen: []string{"x"}}},
		"outside code": {events.Usage{OutsideCode: fact}, api.News{OutsideCodeSeen: []string{"x"}}},
	} {
		t.Run(name, func(t *testing.T) {
			j := reviewed{newMemoryLog(), t}
			j.draft("one")
			j.decide(api.Approve, "one")
			j.must(j.submit(highAgent, draftOf("job", "two", skill.Public)))
			scan := scanOf(jobDigest("two"), "rules")
			scan.Usage = c.usage
			j.add("job", &scan)
			if got := j.show("two").News; !reflect.DeepEqual(got, &c.want) {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
			if _, err := j.approveInBulk("two"); err == nil {
				t.Error("it was approved unopened")
			}
		})
	}
}

func TestWhatTheScannerNewlySawIsNew(t *testing.T) {
	var many []string
	for i := range events.MaxUses {
		many = append(many, fmt.Sprint("host", i, ".example"))
	}
	for name, c := range map[string]struct {
		before, after []string
		want          *api.News
	}{
		"the same host": {many[:1], many[:1], nil},
		"fewer hosts":   {many[:2], many[:1], nil},
		"another host":  {many[:1], many[:2], &api.News{HostsSeen: many[1:2]}},
		"a full list":   {many, many, &api.News{Partial: true}},
	} {
		t.Run(name, func(t *testing.T) {
			j := reviewed{newMemoryLog(), t}
			j.draft("one", c.before...)
			j.decide(api.Approve, "one")
			j.draft("two", c.after...)
			if got := j.show("two").News; !reflect.DeepEqual(got, c.want) {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
			if _, err := j.approveInBulk("two"); (err == nil) != (c.want == nil) {
				t.Errorf("approving it unopened gave %v", err)
			}
		})
	}
}

func TestAnApprovalIsStaleOnceTheSkillHasChanged(t *testing.T) {
	j := reviewed{newMemoryLog(), t}
	j.draft("one")
	d, err := j.approveInBulk("one")
	if err != nil {
		t.Fatal(err)
	}
	d.ID = "listed"
	j.must(j.Share(theOwner, "job", true))
	if _, err := j.Decide(theOwner, "job", d); api.CodeOf(err) != api.Conflict {
		t.Fatalf("after the skill was shared, approving gave %v", err)
	}
	d.Revision = j.show("one").Revision
	j.must(j.Decide(theOwner, "job", d))
	if data, err := j.Decide(theOwner, "job", d); data != nil || err != nil {
		t.Errorf("a repeat gave %v, %v", data, err)
	}
}

func TestARefusalNamesAFieldAndNoFlag(t *testing.T) {
	j := reviewed{newMemoryLog(), t}
	j.draft("one")
	j.draft("two")
	j.add("job", new(scanOf(jobDigest("two"), "rules", "warning")))
	for field, d := range map[string]api.Decision{
		"rollback": j.show("one").Version.Decide(api.Approve),
		"accept":   j.show("two").Version.Decide(api.Approve),
		"reason":   j.show("two").Version.Decide(api.Reject),
	} {
		_, err := j.Decide(theOwner, "job", d)
		if err == nil || api.RefusalOf(err).Field != field || strings.Contains(err.Error(), "--") {
			t.Errorf("without %s: %#v", field, err)
		}
	}
}

func TestAnImportOutlastsItsOwnersToken(t *testing.T) {
	j := reviewed{newMemoryLog(), t}
	j.draft("one")
	j.decide(api.Reject, "one")
	j.must(j.submit(theOwner, draftOf("job", "imported", skill.Public)))
	j.add(events.Server, &events.TokenRevoked{Token: theOwner.Name})
	if delivery, err := j.Delivery(highAgent, ""); err != nil || len(delivery.Withdrawn) > 0 {
		t.Errorf("got %+v, %v", delivery, err)
	}
}

func TestARefusalOfAnUnknownNameNamesAFieldAndNoCommand(t *testing.T) {
	j := reviewed{newMemoryLog(), t}
	j.draft("one")
	refusals := map[string]error{}
	_, refusals["skill"] = j.Summary(theOwner, "nothing", "")
	_, refusals["digest"] = j.Summary(theOwner, "job", "00000000")
	_, refusals["run"] = j.Run(theOwner, "job", "nothing")
	_, refusals["agent"] = j.Assign(theOwner, "job", "nobody")
	_, refusals["token"] = j.RevokeToken(theOwner, "nobody", "")
	_, refusals["authorization"] = j.Authenticate("nothing")
	for field, err := range refusals {
		if err == nil || api.RefusalOf(err).Field != field || strings.Contains(err.Error(), "skillbus ") {
			t.Errorf("an unknown %s: %#v", field, err)
		}
	}
}
