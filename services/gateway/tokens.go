package gateway

import (
	"net/http"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/app"
)

func (gw gateway) tokenRoutes() []route {
	return []route{
		{"POST /v1/login", open(gw.login)},
		{"GET /v1/me", answering(gw, func(_ *http.Request, c app.Caller) (api.Token, error) {
			return c.Token(), nil
		})},
		{"GET /v1/tokens", answering(gw, func(_ *http.Request, c app.Caller) ([]api.Token, error) {
			return c.Tokens()
		})},
		{"POST /v1/tokens", exchanging(gw, func(r *http.Request, c app.Caller, t api.TokenRequest) (api.IssuedToken, error) {
			return c.CreateToken(r.Context(), t)
		})},
		{"DELETE /v1/tokens/{name}", answering(gw, func(r *http.Request, c app.Caller) (api.Revocation, error) {
			return c.RevokeToken(r.Context(), r.PathValue("name"), r.URL.Query().Get("id"))
		})},
	}
}

func (gw gateway) login(w http.ResponseWriter, r *http.Request) error {
	login, err := decode[api.Login](w, r)
	if err != nil {
		return err
	}
	token, err := gw.gate.Login(r.Context(), login.Code)
	return reply(w, token, err)
}
