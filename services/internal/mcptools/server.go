// Package mcptools is the MCP door: one set of tools, on standard input and
// output and over HTTP.
//
// Its caller is a model, whichever token it has. So [Gate] has no way
// to decide, and no tool passes on text that nobody approved, except to the
// agent that wrote it.
package mcptools

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

// MaxMessage bounds one message. It leaves room for a draft of maxDraft and its
// escapes, so that one which is somewhat too large still gets advice.
const MaxMessage = 16 << 20

const instructions = `skillbus is the gate for skills: reusable instructions, optionally run on a schedule.
When the user wants something done regularly or remembered as a procedure, look for it with search_skills, then write it with check_skill and draft_skill.
A draft does nothing until its owner, a person, approves it. You cannot approve it, so tell the user that it waits for them.`

// Gate is what the tools may ask of a server, as one token.
type Gate interface {
	Me(ctx context.Context) (api.Token, error)
	Submit(ctx context.Context, bundle *skill.Bundle, options api.SubmitOptions) (api.Receipt, error)
	ShowRecent(ctx context.Context, name, digest string) (api.Detail, error)
	Browse(ctx context.Context, q api.CatalogQuery) (api.Catalog, error)
	Choose(ctx context.Context, name string, choice api.Choice) (api.Listing, error)
	Download(ctx context.Context, name, digest string) (*skill.Bundle, error)
}

// Dial returns the gate for one call of a tool.
type Dial func(context.Context) (Gate, error)

// ServeStdio serves until standard input ends. Each call that needs the gate
// dials it, so an agent may start before the server does.
func ServeStdio(ctx context.Context, dial Dial) error {
	err := newServer(reusingDownloads(dial)).Run(ctx, &mcp.StdioTransport{MaxLineLength: MaxMessage})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // being stopped is no failure
	}
	return err
}

// ServeHTTP serves one request, whose token has been checked. It keeps no
// session, so any gateway can answer and a revoked token stops at once.
func ServeHTTP(w http.ResponseWriter, r *http.Request, g Gate) {
	// The calls of a batch would all run at once, and MCP no longer has them.
	var start bytes.Buffer
	if first, _ := json.NewDecoder(io.TeeReader(r.Body, &start)).Token(); first == json.Delim('[') {
		http.Error(w, "batches are not served; send each message in a request of its own", http.StatusBadRequest)
		return
	}
	r.Body = io.NopCloser(io.MultiReader(&start, r.Body))
	handler().ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), gateKey{}, g)))
}

type gateKey struct{}

var handler = sync.OnceValue(func() http.Handler {
	server := newServer(func(ctx context.Context) (Gate, error) { return ctx.Value(gateKey{}).(Gate), nil })
	options := &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: MaxMessage, PropagateRequestCancellation: true,
		// That check would refuse a reverse proxy, and a rebound page has no token.
		DisableLocalhostProtection: true,
	}
	return http.NewCrossOriginProtection().Handler(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options))
})

func newServer(dial Dial) *mcp.Server {
	identity := &mcp.Implementation{Name: "skillbus", Version: telemetry.Version()}
	s := mcp.NewServer(identity, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	reads := &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}
	adds := &mcp.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true, OpenWorldHint: new(false)}

	mcp.AddTool(s, &mcp.Tool{Name: "check_skill", Annotations: reads,
		Description: "Run the author's checklist and the scanner on a skill without submitting it. " +
			"Takes the same fields as draft_skill, and says what to fix.",
	}, checkSkill)
	mcp.AddTool(s, &mcp.Tool{Name: "draft_skill", Annotations: adds,
		Description: "Submit a new skill, or a new version of one, for its owner's approval. " +
			"A version is the whole skill: to revise one, get it with read_skill and send every field and file again. The approved version stays in use meanwhile.",
	}, withGate(dial, draftSkill))
	mcp.AddTool(s, &mcp.Tool{Name: "skill_status", Annotations: reads,
		Description: "Say whether a skill is pending, approved or rejected, and whether an update to it was rejected, " +
			"with the owner's reason and the scanner's findings.",
	}, withGate(dial, skillStatus))
	mcp.AddTool(s, &mcp.Tool{Name: "search_skills", Annotations: reads,
		Description: "Search the approved skills that you have, and the published ones that you can add.",
	}, withGate(dial, searchSkills))
	mcp.AddTool(s, &mcp.Tool{Name: "add_skill", Annotations: adds,
		Description: "Add a published skill to those that you have. An owner has approved it, so you may use it at once.",
	}, withGate(dial, chooseSkill(true)))
	mcp.AddTool(s, &mcp.Tool{Name: "remove_skill", Annotations: adds,
		Description: "Remove a skill that you added. It stays in the catalogue.",
	}, withGate(dial, chooseSkill(false)))
	mcp.AddTool(s, &mcp.Tool{Name: "read_skill", Annotations: reads,
		Description: "Read a file of an approved skill, or of your own newest draft in order to revise it.",
	}, withGate(dial, readSkill))
	return s
}

func withGate[In, Out any](dial Dial, tool func(context.Context, Gate, In) (Out, error)) mcp.ToolHandlerFor[In, Out] {
	return func(ctx context.Context, _ *mcp.CallToolRequest, in In) (_ *mcp.CallToolResult, out Out, err error) {
		g, err := dial(ctx)
		if err == nil {
			out, err = tool(ctx, g, in)
		}
		return nil, out, err
	}
}
