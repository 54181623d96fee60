// Package api holds the requests and answers of the skillbus HTTP API. The
// server and package client share them.
package api

import (
	"errors"
	"fmt"
)

// Refusal is the server's no. Its message names the cause and the remedy.
type Refusal struct {
	Code    Code   `json:"code"`
	Message string `json:"error"`
	// Field, if set, is the field of the request that the remedy would set.
	Field string `json:"field,omitempty"`
}

// Code is the kind of a Refusal.
type Code string

// The kinds of refusal. Only Unavailable is worth repeating unchanged.
const (
	Invalid         Code = "invalid"
	Unauthenticated Code = "unauthenticated"
	Forbidden       Code = "forbidden"
	NotFound        Code = "not_found"
	Conflict        Code = "conflict"
	OverLimit       Code = "over_limit"
	Unavailable     Code = "unavailable"
)

// Refuse returns a *Refusal.
func Refuse(code Code, format string, args ...any) error {
	return &Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}

// RefuseField is Refuse for a request that lacks a field, so that each client
// can name its own flag or control for it.
func RefuseField(code Code, field, format string, args ...any) error {
	return &Refusal{Code: code, Message: fmt.Sprintf(format, args...), Field: field}
}

func (r *Refusal) Error() string { return r.Message }

// RefusalOf returns the Refusal in err's chain. Any other error is a failure to
// give an answer, and becomes an Unavailable one.
func RefusalOf(err error) *Refusal {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal
	}
	return &Refusal{Code: Unavailable, Message: err.Error()}
}

// CodeOf returns the code of the Refusal in err's chain, or "".
func CodeOf(err error) Code {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Code
	}
	return ""
}

// IsRefused reports whether err is an answer that repeating will not change,
// as opposed to a failure to get one.
func IsRefused(err error) bool {
	code := CodeOf(err)
	return code != "" && code != Unavailable
}

// HeldField marks the Unavailable refusal of a gate that waits for an owner to resume it.
const HeldField = "resume"

// IsHeld reports whether err is that refusal, as opposed to an outage.
func IsHeld(err error) bool { return err != nil && RefusalOf(err).Field == HeldField }

// PausedField is the Field of the refusal of a token that may work again: see Token.PausedBy.
const PausedField = "paused"

// IsPaused reports whether err is that refusal, as opposed to a revocation.
func IsPaused(err error) bool { return err != nil && RefusalOf(err).Field == PausedField }

// HTTPStatus is the status of the answer that carries a refusal.
func (c Code) HTTPStatus() int {
	switch c {
	case Invalid:
		return 400
	case Unauthenticated:
		return 401
	case Forbidden:
		return 403
	case NotFound:
		return 404
	case Conflict:
		return 409
	case OverLimit:
		return 413
	default:
		return 503
	}
}
