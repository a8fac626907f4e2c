// A real OpenID provider on loopback. Its own sign-in form takes any password.
import { generateKeyPairSync } from "node:crypto";
import { createRequire } from "node:module";

const { modules, port, people, clients, issuer } = JSON.parse(process.argv[2]);
const { default: Provider } = await import(createRequire(`${modules}/`).resolve("oidc-provider"));
const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });

const provider = new Provider(issuer, {
  clients,
  features: {
    clientCredentials: { enabled: true },
    resourceIndicators: {
      getResourceServerInfo: (_, resource) => ({
        scope: "",
        audience: resource.replace("urn:", ""),
        accessTokenFormat: "jwt",
      }),
    },
  },
  jwks: { keys: [key] },
  cookies: { keys: ["for tests"] },
  claims: { openid: ["sub"], email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
});
// An ingress may do TLS for it.
provider.proxy = true;
provider.listen(port, "127.0.0.1");
