package telemetry_test

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

func TestATaskIsAProblemWhileItIsSilentOrFailing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		after := func(wait time.Duration, want ...api.Problem) {
			t.Helper()
			time.Sleep(wait)
			synctest.Wait()
			if got := telemetry.Problems(); !slices.Equal(got, want) {
				t.Fatalf("problems = %v, want %v", got, want)
			}
		}
		task := telemetry.StartTask("loop", time.Minute)
		after(59 * time.Second)
		task.Beat()
		lastBeat := time.Now().UTC()
		after(59 * time.Second)
		after(2*time.Second, api.Problem{Part: "loop", Stuck: true, Since: lastBeat})

		failing := api.Problem{Part: "loop", Since: time.Now().UTC(), Error: "disk full"}
		for range 2 {
			task.Report(errors.New("disk full"))
			after(time.Second, failing)
		}
		task.End(nil)
		after(time.Hour)
	})
}
