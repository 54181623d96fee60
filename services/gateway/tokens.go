package gateway

import (
	"net/http"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/gateway/pages"
	"github.com/skillbus/skillbus/services/internal/app"
)

func showOwnToken(_ *http.Request, c app.Caller) (api.Token, error) {
	return c.Token(), nil
}

func listTokens(_ *http.Request, c app.Caller) ([]api.Token, error) {
	return c.Tokens()
}

func createToken(r *http.Request, c app.Caller, t api.TokenRequest) (api.IssuedToken, error) {
	return c.CreateToken(r.Context(), t)
}

func revokeToken(r *http.Request, c app.Caller) (api.Revocation, error) {
	return c.RevokeToken(r.Context(), r.PathValue("name"), r.URL.Query().Get("id"))
}

func (gw gateway) describeSignIn(w http.ResponseWriter, _ *http.Request) error {
	var offer api.SignIn
	if gw.config.OIDC != nil {
		offer.TerminalURL = gw.gate.PublicURL + pages.TerminalPath
	}
	return reply(w, offer, nil)
}

func (gw gateway) login(w http.ResponseWriter, r *http.Request) error {
	login, err := decode[api.Login](w, r)
	if err != nil {
		return err
	}
	token, err := gw.gate.Login(r.Context(), login.Code)
	return reply(w, token, err)
}
