"""The Bot Framework's signing keys, Entra's token endpoint, and a host's managed identity."""

import base64
import time
import uuid

import jwt
import trustme
from aiohttp import web
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa

APP_ID = "0a0a0a0a-1111-4111-8111-000000000001"
TENANT = "0b0b0b0b-2222-4222-8222-000000000002"
HOST_ID = "0c0c0c0c-3333-4333-8333-000000000003"
SECRET = "client-secret-canary"
HOST_SECRET = "identity-header-canary"
LOGIN = f"https://login.microsoftonline.com/{TENANT}"
TOKEN_KEY = "a key that only the stand-ins know of"


def new_key():
    return uuid.uuid4().hex, rsa.generate_private_key(65537, 2048)


def new_certificate(**period):
    """As PEM, with its private key."""
    issued = trustme.CA().issue_cert("bot", key_type=trustme.KeyType.RSA, **period)
    return issued.private_key_and_cert_chain_pem.bytes()


class Identity:
    def __init__(self):
        self.keys = [new_key()]
        self.endorsements = {"for-web-chat": ["webchat"], "for-nobody": [], "unsaid": None}
        """Of the keys that are not Teams'."""
        self.keys += [(name, self.keys[0][1]) for name in self.endorsements]
        self.certificate = new_certificate()
        self.clear()

    def clear(self):
        self.roles = ["Files.Read.All", "Group.Selected"]
        self.issued = []

    def routes(self):
        return [
            web.get("/v1/.well-known/openidconfiguration", self._bot_metadata),
            web.get("/v1/.well-known/keys", self._public_keys),
            web.get("/{tenant}/v2.0/.well-known/openid-configuration", self._tenant_metadata),
            web.get("/common/discovery/instance", self._aliases),
            web.post("/{tenant}/oauth2/v2.0/token", self._token),
            web.get("/msi/token", self._managed_token),
        ]

    def sign(self, service_url, key=None, **claims):
        name, private = key or self.keys[0]
        said = self.claims(service_url, **claims)
        return "Bearer " + jwt.encode(said, private, "RS256", headers={"kid": name})

    def claims(self, service_url, **claims):
        """None leaves one out."""
        usual = {
            "iss": "https://api.botframework.com",
            "aud": APP_ID,
            "exp": time.time() + 600,
            "serviceurl": service_url,
        }
        return {name: value for name, value in (usual | claims).items() if value is not None}

    def issue(self, resource, proof):
        claims = {"aud": resource, "tid": TENANT, "proof": proof}
        roles = {"roles": self.roles} if self.roles and "graph" in resource else {}
        self.issued.append((resource, proof))
        return jwt.encode(claims | roles, TOKEN_KEY)

    def require(self, request, host, resource):
        """Over HTTPS a service wants the token issued for it; a playground must be sent none."""
        sent = request.headers.get("Authorization")
        if not request.secure:
            assert sent is None, "a playground sent a token"
            return None
        assert request.host == host, "wrong host"
        assert sent and sent.startswith("Bearer ey"), f"token {sent}"
        claims = jwt.decode(sent[7:], TOKEN_KEY, ["HS256"], options={"verify_aud": False})
        assert claims["aud"] == resource, f"a token for {claims['aud']}"
        return claims

    async def _bot_metadata(self, request):
        return web.json_response({"jwks_uri": "https://login.botframework.com/v1/.well-known/keys"})

    async def _public_keys(self, request):
        keys = [
            jwt.algorithms.RSAAlgorithm.to_jwk(private.public_key(), as_dict=True)
            | {"kid": name, "endorsements": self.endorsements.get(name, ["msteams", "webchat"])}
            for name, private in self.keys
        ]
        return web.json_response({"keys": keys})

    async def _tenant_metadata(self, request):
        if request.match_info["tenant"] != TENANT:
            return _refusal("invalid_tenant", 90002, 400)
        return web.json_response(
            {
                "issuer": f"{LOGIN}/v2.0",
                "authorization_endpoint": f"{LOGIN}/oauth2/v2.0/authorize",
                "token_endpoint": f"{LOGIN}/oauth2/v2.0/token",
            }
        )

    async def _aliases(self, request):
        return web.json_response({"metadata": [{"aliases": ["login.microsoftonline.com"]}]})

    async def _token(self, request):
        form = await request.post()
        assert request.host == "login.microsoftonline.com"
        assert form["grant_type"] == "client_credentials" and form["scope"].endswith("/.default")
        assert ("client_secret" in form) != ("client_assertion" in form)
        if request.match_info["tenant"] != TENANT:
            return _refusal("invalid_request", 90002, 400)
        if form["client_id"] != APP_ID:
            return _refusal("unauthorized_client", 700016, 400)
        proof, holds, code = self._judge(form)
        if not holds:
            return _refusal("invalid_client", code)
        token = self.issue(form["scope"].removesuffix("/.default"), proof)
        return web.json_response(
            {"token_type": "Bearer", "expires_in": 3599, "access_token": token}
        )

    def _judge(self, form):
        """The kind of proof, whether it holds, and Entra's error if it does not."""
        if "client_secret" in form:
            return "secret", form["client_secret"] == SECRET, 7000215
        assert form["client_assertion_type"].endswith(":client-assertion-type:jwt-bearer")
        assertion = form["client_assertion"]
        if "x5t" in jwt.get_unverified_header(assertion):
            return "certificate", self._signed_by_certificate(assertion), 700027
        claims = jwt.decode(assertion, TOKEN_KEY, ["HS256"], audience="api://AzureADTokenExchange")
        return "federation", claims["proof"] == f"managed {HOST_ID}", 700213

    def _signed_by_certificate(self, assertion):
        known = x509.load_pem_x509_certificate(self.certificate)
        thumbprint = base64.urlsafe_b64decode(jwt.get_unverified_header(assertion)["x5t"] + "==")
        if thumbprint != known.fingerprint(hashes.SHA1()):
            return False
        audience = f"{LOGIN}/oauth2/v2.0/token"
        return jwt.decode(
            assertion, known.public_key(), ["RS256"], audience=audience, issuer=APP_ID
        )

    async def _managed_token(self, request):
        """As Container Apps and App Service answer at IDENTITY_ENDPOINT."""
        assert request.headers["X-IDENTITY-HEADER"] == HOST_SECRET
        assert request.query["api-version"] == "2019-08-01"
        if (client := request.query["client_id"]) not in (APP_ID, HOST_ID):
            unknown = {"statusCode": 400, "message": "No identity with that client id."}
            return web.json_response(unknown, status=400)
        resource = request.query["resource"]
        token = {"access_token": self.issue(resource, f"managed {client}"), "token_type": "Bearer"}
        expiry = str(int(time.time()) + 86_400)
        return web.json_response(token | {"resource": resource, "expires_on": expiry})


def _refusal(error, code, status=401):
    body = {"error": error, "error_description": f"AADSTS{code}: refused.\r\nTrace ID: 0"}
    return web.json_response(body, status=status)
