package app

import (
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// Grant returns what a skill's active version may use.
func (c Caller) Grant(name string) (api.Grant, error) {
	return store.Peek(c.gate.Log, func(s *lifecycle.State) (api.Grant, error) { return s.Grant(c.Principal, name) })
}

// RunGrant returns what a run in progress may use.
func (c Caller) RunGrant(name, run string) (api.Grant, error) {
	return store.Peek(c.gate.Log, func(s *lifecycle.State) (api.Grant, error) { return s.RunGrant(c.Principal, name, run) })
}
