package opinion

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// Endpoint is a model behind an OpenAI-compatible API.
type Endpoint struct {
	// URL is what comes before /chat/completions.
	URL, Model, Key string
}

// Ask is a Model. It offers the model no tools.
func (e Endpoint) Ask(ctx context.Context, prompt string) (string, error) {
	config := openai.DefaultConfig(e.Key)
	config.BaseURL = strings.TrimSuffix(strings.TrimRight(e.URL, "/"), "/chat/completions")
	config.HTTPClient = boundedClient{}
	response, err := openai.NewClientWithConfig(config).CreateChatCompletion(ctx, openai.ChatCompletionRequest{
		Model: e.Model, Messages: []openai.ChatCompletionMessage{{Role: openai.ChatMessageRoleUser, Content: prompt}},
	})
	if err != nil {
		return "", fmt.Errorf("the endpoint failed: %w", err)
	}
	if len(response.Choices) == 0 {
		return "", errors.New("the endpoint sent no answer; check that its URL is that of an OpenAI-compatible API")
	}
	choice := response.Choices[0]
	if choice.FinishReason == openai.FinishReasonLength || choice.FinishReason == openai.FinishReasonContentFilter {
		return "", fmt.Errorf("the endpoint cut the answer short (%s)", choice.FinishReason)
	}
	return choice.Message.Content, nil
}

// boundedClient follows no redirect, which would send the skill somewhere that the
// owner did not name, and reads no endless response.
type boundedClient struct{}

func (boundedClient) Do(request *http.Request) (*http.Response, error) {
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return errors.New("it redirects; give the final URL") }}
	response, err := client.Do(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, 4*MaxAnswer)
	}
	return response, err
}
