package client

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/skillbus/skillbus/pkg/api"
)

// Trigger asks for a run of a skill now. It needs an owner.
func (c *Client) Trigger(ctx context.Context, name string) (api.Run, error) {
	return receiveJSON[api.Run](ctx, c, request{method: http.MethodPost, path: skillPath(name, "/runs")})
}

// Runs lists a skill's recent runs, newest first.
func (c *Client) Runs(ctx context.Context, name string) ([]api.Run, error) {
	list, err := get[api.Runs](ctx, c, skillPath(name, "/runs"), nil)
	return list.Runs, err
}

// TroubledRuns lists the last run of each skill if it failed, was blocked or was
// not picked up, newest first.
func (c *Client) TroubledRuns(ctx context.Context) ([]api.Run, error) {
	list, err := get[api.Runs](ctx, c, "/v1/runs/troubled", nil)
	return list.Runs, err
}

// AwaitRun waits up to 50 seconds for a run to leave the status that it has,
// and returns it as it then is.
func (c *Client) AwaitRun(ctx context.Context, run api.Run) (api.Run, error) {
	return get[api.Run](ctx, c, runPath(run, ""), params("while", string(run.Status)))
}

// RunOutput returns what a run's command printed.
func (c *Client) RunOutput(ctx context.Context, run api.Run) ([]byte, error) {
	body, err := c.send(ctx, request{method: http.MethodGet, path: runPath(run, "/output")})
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(io.LimitReader(body, api.MaxOutput))
}

// Offers lists some runs that the agent may claim now. With wait, it first
// waits up to 50 seconds for there to be one.
func (c *Client) Offers(ctx context.Context, wait bool) ([]api.Run, error) {
	list, err := get[api.Runs](ctx, c, "/v1/runs/offered", params("wait", strconv.FormatBool(wait)))
	return list.Runs, err
}

// Claim takes an offered run. Of the runners that try, all but one are refused
// with [api.Conflict].
func (c *Client) Claim(ctx context.Context, run api.Run, claim api.Claim) (api.Run, error) {
	return sendJSON[api.Run](ctx, c, request{method: http.MethodPost, path: runPath(run, "/claim")}, claim)
}

// Finish reports how a claimed run ended. It is safe to repeat.
func (c *Client) Finish(ctx context.Context, run api.Run, end api.Ending) (api.Run, error) {
	return sendJSON[api.Run](ctx, c, request{method: http.MethodPost, path: runPath(run, "/finish")}, end)
}

func runPath(run api.Run, rest string) string {
	return skillPath(run.Skill, "/runs/"+url.PathEscape(run.ID)+rest)
}
