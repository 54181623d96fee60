// An OpenID Connect provider for tests: node provider.mjs ISSUER REDIRECT_URI SECRET.
// It requires PKCE, and ends a grant whose refresh token is used twice.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import Provider from "oidc-provider";

const [issuer, redirect, secret] = process.argv.slice(2);
const accounts = new Map();
const refreshTokens = [];
let down = false;

const provider = new Provider(issuer, {
  clients: [{ client_id: "skillbus", client_secret: secret, redirect_uris: [redirect], grant_types: ["authorization_code", "refresh_token"] }],
  claims: { profile: ["name", "preferred_username"], groups: ["groups"] },
  features: { devInteractions: { enabled: false } },
  pkce: { required: () => true },
  rotateRefreshToken: true,
  findAccount: (_, sub) => accounts.get(sub) && { accountId: sub, claims: () => ({ sub, ...accounts.get(sub) }) },
  renderError: (context, out) => (context.body = JSON.stringify(out)),
});
provider.on("refresh_token.saved", (token) => refreshTokens.push(token.jti));

// interact asks who is there, and consents for them.
async function interact(request, response, url) {
  const { session, params } = await provider.interactionDetails(request, response);
  const accountId = session?.accountId ?? url.searchParams.get("account");
  if (!accountId) return response.setHeader("Content-Type", "text/html").end('<form><input id="account" name="account"><button id="login">Log in</button></form>');
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
}

const { hostname, port } = new URL(issuer);
createServer(async (request, response) => {
  const url = new URL(request.url, issuer);
  const [, route, id] = url.pathname.split("/");
  if (route === "accounts") accounts.set(id, await json(request));
  else if (route === "down") down = await json(request);
  else if (route === "refresh-tokens") response.write(JSON.stringify(refreshTokens));
  else if (down) response.statusCode = 503;
  else return route === "interaction" ? interact(request, response, url) : provider.callback()(request, response);
  response.end();
}).listen(port, hostname, () => console.log("listening"));
